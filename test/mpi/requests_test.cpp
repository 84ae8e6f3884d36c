#include <array>
#include <thread>

#include "messages.hpp"

namespace methane::test {

int required_thread_level() { return MPI_THREAD_MULTIPLE; }

namespace {

using testing::Each;
using testing::ElementsAre;

// Three receives from the left, tagged 0 to 2, each with room for one int.
class ThreeReceives : public testing::Test {
protected:
    ThreeReceives() {
        for (int tag = 0; tag < 3; ++tag)
            MPI_Irecv(&values[tag], 1, MPI_INT, left_rank(), tag, world, &requests[tag]);
        statuses.fill(soiled_status());
    }

    // Returns once this rank's receive with that tag is done.
    void deliver(int tag, int count = 1) {
        MPI_Barrier(world);
        const std::vector<int> data(count, 10 + tag);
        ASSERT_SUCCESS(MPI_Send(data.data(), count, MPI_INT, right_rank(), tag, world));
        for (int done = 0; !done;) MPI_Request_get_status(requests[tag], &done, MPI_STATUS_IGNORE);
    }

    std::array<int, 3> values{}, indices{};
    std::array<MPI_Request, 3> requests{};
    std::array<MPI_Status, 3> statuses{};
    int flag = -1, index = -1, completed = -1;
};

TEST_F(ThreeReceives, TestallCompletesAllOrNone) {
    deliver(0);
    deliver(2);
    EXPECT_SUCCESS(MPI_Testall(3, requests.data(), &flag, statuses.data()));
    EXPECT_EQ(flag, 0);
    EXPECT_THAT(requests, Each(testing::Ne(MPI_REQUEST_NULL)));
    deliver(1);
    EXPECT_SUCCESS(MPI_Testall(3, requests.data(), &flag, statuses.data()));
    EXPECT_EQ(flag, 1);
    EXPECT_THAT(requests, Each(MPI_REQUEST_NULL));
    EXPECT_THAT(values, ElementsAre(10, 11, 12));
    for (int tag = 0; tag < 3; ++tag) EXPECT_THAT(statuses[tag], Describes(left_rank(), tag, 1));
}

TEST_F(ThreeReceives, AnyCompletesOneAtATime) {
    EXPECT_SUCCESS(MPI_Testany(3, requests.data(), &index, &flag, &statuses[0]));
    EXPECT_EQ(std::pair(flag, index), std::pair(0, MPI_UNDEFINED));
    deliver(1);
    EXPECT_SUCCESS(MPI_Testany(3, requests.data(), &index, &flag, &statuses[0]));
    EXPECT_EQ(std::pair(flag, index), std::pair(1, 1));
    EXPECT_THAT(statuses[0], Describes(left_rank(), 1, 1));
    for (const int tag : {2, 0}) {
        MPI_Barrier(world);
        MPI_Send(&tag, 1, MPI_INT, right_rank(), tag, world);
        EXPECT_SUCCESS(MPI_Waitany(3, requests.data(), &index, &statuses[0]));
        EXPECT_EQ(index, tag);
    }
    EXPECT_SUCCESS(MPI_Waitany(3, requests.data(), &index, &statuses[0]));
    EXPECT_EQ(index, MPI_UNDEFINED);
    EXPECT_THAT(statuses[0], IsEmptyStatus());
}

TEST_F(ThreeReceives, SomeListsThoseThatAreDone) {
    EXPECT_SUCCESS(MPI_Testsome(3, requests.data(), &completed, indices.data(), statuses.data()));
    EXPECT_EQ(completed, 0);
    deliver(2);
    deliver(1);
    EXPECT_SUCCESS(MPI_Waitsome(3, requests.data(), &completed, indices.data(), statuses.data()));
    EXPECT_EQ(completed, 2);
    EXPECT_THAT(indices, ElementsAre(1, 2, 0));
    EXPECT_THAT(statuses[1], Describes(left_rank(), 2, 1));
    deliver(0);
    EXPECT_SUCCESS(MPI_Testsome(3, requests.data(), &completed, indices.data(), MPI_STATUSES_IGNORE));
    EXPECT_EQ(std::pair(completed, indices[0]), std::pair(1, 0));
    EXPECT_SUCCESS(MPI_Waitsome(3, requests.data(), &completed, indices.data(), statuses.data()));
    EXPECT_EQ(completed, MPI_UNDEFINED);
}

TEST_F(ThreeReceives, GettingStatusesRetiresNothing) {
    const std::array<MPI_Request, 3> before = requests;
    deliver(1);
    EXPECT_SUCCESS(MPI_Request_get_status_any(3, requests.data(), &index, &flag, &statuses[0]));
    EXPECT_EQ(std::pair(flag, index), std::pair(1, 1));
    EXPECT_SUCCESS(MPI_Request_get_status_all(3, requests.data(), &flag, statuses.data()));
    EXPECT_EQ(flag, 0);
    deliver(2);
    EXPECT_SUCCESS(
        MPI_Request_get_status_some(3, requests.data(), &completed, indices.data(), statuses.data()));
    EXPECT_EQ(completed, 2);
    deliver(0);
    EXPECT_SUCCESS(MPI_Request_get_status_all(3, requests.data(), &flag, statuses.data()));
    EXPECT_EQ(flag, 1);
    EXPECT_THAT(statuses[2], Describes(left_rank(), 2, 1));
    EXPECT_EQ(requests, before);
    EXPECT_SUCCESS(MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE));
}

TEST_F(ThreeReceives, WaitallPutsErrorsInTheStatuses) {
    deliver(0);
    deliver(1, 2);
    deliver(2);
    EXPECT_EQ(MPI_Waitall(3, requests.data(), statuses.data()), MPI_ERR_IN_STATUS);
    EXPECT_SUCCESS(statuses[0].MPI_ERROR);
    EXPECT_ERROR(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    EXPECT_SUCCESS(statuses[2].MPI_ERROR);
    EXPECT_THAT(requests, Each(MPI_REQUEST_NULL));
}

TEST_F(ThreeReceives, FailuresStillSayWhichRequestsCompleted) {
    deliver(2, 2);
    EXPECT_ERROR(MPI_Waitany(3, requests.data(), &index, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "MPI_Waitany");
    EXPECT_EQ(index, 2);
    deliver(0);
    deliver(1, 2);
    EXPECT_EQ(MPI_Testsome(3, requests.data(), &completed, indices.data(), statuses.data()),
              MPI_ERR_IN_STATUS);
    EXPECT_EQ(completed, 2);
    EXPECT_ERROR(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
}

TEST(Requests, NullAndInactiveOnesGiveEmptyStatuses) {
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Recv_init(nullptr, 0, MPI_INT, 0, 0, world, &requests[1]);
    std::vector<MPI_Status> statuses(5, soiled_status());
    int flag = 0, any_flag = 0, index = 0;
    EXPECT_SUCCESS(MPI_Waitall(2, requests, statuses.data()));
    EXPECT_SUCCESS(MPI_Test(&requests[1], &flag, &statuses[2]));
    EXPECT_SUCCESS(MPI_Testany(2, requests, &index, &any_flag, &statuses[3]));
    statuses[4] = finish(requests[0]);
    EXPECT_THAT(statuses,
                Each(testing::AllOf(IsEmptyStatus(), testing::Field(&MPI_Status::MPI_ERROR, MPI_SUCCESS))));
    EXPECT_THAT((std::array{flag, any_flag, index}), ElementsAre(1, 1, MPI_UNDEFINED));
    EXPECT_SUCCESS(MPI_Waitall(0, nullptr, nullptr));
    EXPECT_SUCCESS(MPI_Request_free(&requests[1]));
}

TEST(Requests, AWaitLeavesTheErrorFieldAloneForASendThatWasOverAtOnce) {
    MPI_Request send;
    MPI_Isend(nullptr, 0, MPI_INT, world_rank(), 0, world, &send);
    EXPECT_EQ(finish(send).MPI_ERROR, soiled_status().MPI_ERROR);
    MPI_Recv(nullptr, 0, MPI_INT, world_rank(), 0, world, MPI_STATUS_IGNORE);
}

TEST(Requests, AFreedSendIsStillDelivered) {
    for (const int count : {1, large_count}) {
        const std::vector<int> data = data_from(world_rank(), count);
        MPI_Request send = start_send(data, right_rank(), 0);
        EXPECT_SUCCESS(MPI_Request_free(&send));
        EXPECT_EQ(send, MPI_REQUEST_NULL);
        expect_message(left_rank(), 0, count);
        MPI_Barrier(world);
    }
}

TEST(Requests, HalfAMillionCompleteInOneCall) {
    if (world_rank() > 0) return;
    constexpr int pairs = 250'000;
    const std::vector<int> data = data_from(0, pairs);
    std::vector<int> buffer(pairs);
    std::vector<MPI_Request> requests(2 * pairs);
    for (int at = 0; at < pairs; ++at)
        MPI_Irecv(&buffer[at], 1, MPI_INT, 0, at, MPI_COMM_SELF, &requests[at]);
    for (int at = pairs; at-- > 0;)
        MPI_Issend(&data[at], 1, MPI_INT, 0, at, MPI_COMM_SELF, &requests[pairs + at]);
    EXPECT_SUCCESS(MPI_Waitall(2 * pairs, requests.data(), MPI_STATUSES_IGNORE));
    EXPECT_TRUE(buffer == data);
}

TEST(Requests, ALongArrayGivesUpEachRequestOnce) {
    constexpr int count = 3000;
    const std::vector<int> data = data_from(world_rank(), count);
    std::vector<int> buffer(count), indices(count), times_seen(count);
    std::vector<MPI_Request> receives(count);
    for (int tag = 0; tag < count; ++tag)
        MPI_Irecv(&buffer[tag], 1, MPI_INT, left_rank(), tag, world, &receives[tag]);
    for (int message = 0; message < count; ++message) {
        const int tag = message * 7 % count;
        MPI_Send(&data[tag], 1, MPI_INT, right_rank(), tag, world);
        if (message % 5 != 0) continue;
        int completed = 1;
        if (message % 2 == 0) {
            EXPECT_SUCCESS(MPI_Waitany(count, receives.data(), indices.data(), MPI_STATUS_IGNORE));
        } else {
            EXPECT_SUCCESS(
                MPI_Testany(count, receives.data(), indices.data(), &completed, MPI_STATUS_IGNORE));
        }
        if (completed == 1) ++times_seen[indices[0]];
    }
    for (int completed = 0; completed != MPI_UNDEFINED;) {
        for (int place = 0; place < completed; ++place) ++times_seen[indices[place]];
        EXPECT_SUCCESS(MPI_Waitsome(count, receives.data(), &completed, indices.data(), MPI_STATUSES_IGNORE));
    }
    EXPECT_THAT(times_seen, testing::Each(1));
    EXPECT_TRUE(buffer == data_from(left_rank(), count));
}

TEST(Requests, BadOnesAreRefused) {
    std::vector<int> nothing;
    MPI_Request request = start_receive(nothing, MPI_PROC_NULL, 0), stale = request,
                garbage = MPI_Request_fromint(12345);
    EXPECT_ERROR(MPI_Start(&request), MPI_ERR_REQUEST, "not persistent");
    EXPECT_ERROR(MPI_Grequest_complete(request), MPI_ERR_REQUEST, "MPI_Grequest_start");
    finish(request);
    EXPECT_ERROR(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "completed or freed");
    EXPECT_ERROR(MPI_Wait(&garbage, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "0x3039");
    EXPECT_ERROR(MPI_Wait(nullptr, MPI_STATUS_IGNORE), MPI_ERR_ARG, "request is NULL");
    EXPECT_ERROR(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE), MPI_ERR_COUNT, "-1");
#ifndef MPI_ABI_VERSION  // where NULL is MPI_STATUSES_IGNORE
    EXPECT_ERROR(MPI_Waitall(1, &request, nullptr), MPI_ERR_ARG, "statuses is NULL");
#endif
    EXPECT_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    EXPECT_ERROR(MPI_Cancel(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
}

TEST(Cancel, AnUnmatchedReceiveLeavesTheMessageToTheNext) {
    std::vector<int> buffer{-1};
    MPI_Request receive = start_receive(buffer, MPI_ANY_SOURCE, 3);
    EXPECT_SUCCESS(MPI_Cancel(&receive));
    EXPECT_TRUE(was_cancelled(finish(receive)));
    MPI_Barrier(world);
    const std::vector<int> data = data_from(world_rank(), 1);
    MPI_Request send = start_send(data, right_rank(), 3);
    expect_message(left_rank(), 3, 1);
    EXPECT_SUCCESS(MPI_Cancel(&send));
    EXPECT_FALSE(was_cancelled(finish(send)));
    EXPECT_THAT(buffer, ElementsAre(-1));
}

TEST(Cancel, ASendToOneselfIsSettledAtOnce) {
    const int value = 7;
    std::array<MPI_Request, 200> sends{};  // more than one poll takes in
    for (MPI_Request& send : sends) MPI_Issend(&value, 1, MPI_INT, world_rank(), 0, world, &send);
    for (MPI_Request& send : sends) EXPECT_SUCCESS(MPI_Cancel(&send));
    int done = 0;
    MPI_Status status{};
    EXPECT_SUCCESS(MPI_Test(&sends.back(), &done, &status));
    EXPECT_TRUE(done && was_cancelled(status));
    EXPECT_SUCCESS(MPI_Waitall(sends.size(), sends.data(), MPI_STATUSES_IGNORE));
    MPI_Barrier(world);
}

TEST(Cancel, AnUnmatchedSendIsNeverSeen) {
    for (const int count : {1, large_count}) {
        const std::vector<int> data(count);
        MPI_Request send;
        ASSERT_SUCCESS(MPI_Issend(data.data(), count, MPI_INT, right_rank(), 0, world, &send));
        EXPECT_SUCCESS(MPI_Cancel(&send));
        EXPECT_TRUE(was_cancelled(finish(send)));
        MPI_Barrier(world);
        int arrived = 1;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &arrived, MPI_STATUS_IGNORE);
        EXPECT_EQ(arrived, 0);
        MPI_Barrier(world);
    }
}

TEST(Cancel, ASendOfOver128KiBCanBeWithdrawn) {
    const std::vector<char> data(128 * 1024 + 1);
    MPI_Request send;
    ASSERT_SUCCESS(MPI_Isend(data.data(), 128 * 1024 + 1, MPI_CHAR, right_rank(), 0, world, &send));
    EXPECT_SUCCESS(MPI_Cancel(&send));
    EXPECT_TRUE(was_cancelled(finish(send)));
}

TEST(Cancel, AnExchangeThatHasReceivedStillSends) {
    const std::vector<int> data = data_from(world_rank(), large_count);
    MPI_Request exchange;
    MPI_Isendrecv(data.data(), large_count, MPI_INT, right_rank(), 0, nullptr, 0, MPI_INT, MPI_PROC_NULL, 0,
                  world, &exchange);
    EXPECT_SUCCESS(MPI_Cancel(&exchange));
    MPI_Barrier(world);
    expect_message(left_rank(), 0, large_count);
    EXPECT_FALSE(was_cancelled(finish(exchange)));

    MPI_Isendrecv(data.data(), large_count, MPI_INT, right_rank(), 0, nullptr, 0, MPI_INT, left_rank(), 1,
                  world, &exchange);
    EXPECT_SUCCESS(MPI_Cancel(&exchange));
    EXPECT_TRUE(was_cancelled(finish(exchange)));
}

TEST(Cancel, PicksItsOwnAmongSendsWithOneEnvelope) {
    constexpr int count = 100;
    for (int round = 0; round < 2; ++round) {
        std::array<int, count> values{};
        std::array<MPI_Request, count> sends{};
        for (int index = 0; index < count; ++index) {
            values[index] = index;
            MPI_Issend(&values[index], 1, MPI_INT, right_rank(), 0, world, &sends[index]);
        }
        MPI_Barrier(world);
        for (int index = count - 1; index > 0; index -= 2) {
            MPI_Cancel(&sends[index]);
            EXPECT_TRUE(was_cancelled(finish(sends[index])));
        }
        MPI_Barrier(world);
        for (int index = 0, value = -1; index < count; index += 2) {
            MPI_Recv(&value, 1, MPI_INT, left_rank(), 0, world, MPI_STATUS_IGNORE);
            EXPECT_EQ(value, index);
        }
        EXPECT_SUCCESS(MPI_Waitall(count, sends.data(), MPI_STATUSES_IGNORE));
    }
}

TEST(Persistent, EachRoundSendsWhatTheBufferHoldsThen) {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (const auto init : {MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init}) {
        for (const int count : {1, 50'000}) {
            std::vector<int> data(2 * count), buffer(count);
            MPI_Datatype type = every_other_int(count);
            std::array<MPI_Request, 2> requests{};
            ASSERT_SUCCESS(
                MPI_Recv_init(buffer.data(), count, MPI_INT, MPI_ANY_SOURCE, 2, world, &requests[0]));
            ASSERT_SUCCESS(init(data.data(), 1, type, right_rank(), 2, world, &requests[1]));
            MPI_Type_free(&type);
            const std::array<MPI_Request, 2> before = requests;
            for (int round = 1; round <= 3; ++round) {
                data.assign(data.size(), round);
                EXPECT_SUCCESS(MPI_Start(&requests[0]));
                MPI_Barrier(world);
                EXPECT_SUCCESS(MPI_Startall(1, &requests[1]));
                MPI_Status statuses[2];
                EXPECT_SUCCESS(MPI_Waitall(2, requests.data(), statuses));
                EXPECT_THAT(statuses[0], Describes(left_rank(), 2, count));
                EXPECT_TRUE(buffer == std::vector<int>(count, round));
                EXPECT_EQ(requests, before);
            }
            for (MPI_Request& request : requests) EXPECT_SUCCESS(MPI_Request_free(&request));
        }
    }
    void* address;
    int size;
    MPI_Buffer_detach(&address, &size);
}

TEST(Persistent, ACancelledOneCanStartAgain) {
    int value = 0;
    MPI_Request request;
    MPI_Recv_init(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    EXPECT_SUCCESS(MPI_Start(&request));
    EXPECT_ERROR(MPI_Start(&request), MPI_ERR_REQUEST, "still active");
    EXPECT_SUCCESS(MPI_Cancel(&request));
    EXPECT_TRUE(was_cancelled(finish(request)));
    EXPECT_SUCCESS(MPI_Start(&request));
    const int sent = 8;
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    EXPECT_THAT(finish(request), Describes(0, 0, 1));
    EXPECT_EQ(value, 8);
    MPI_Request_free(&request);
}

// A generalized request that writes down its callbacks.
struct Job {
    Job() { EXPECT_SUCCESS(MPI_Grequest_start(query, free, cancel, this, &request)); }

    static int query(void* state, MPI_Status* status) {
        static_cast<Job*>(state)->calls += "query ";
        status->MPI_SOURCE = 4;
        status->MPI_TAG = 5;
        return MPI_Status_set_elements(status, MPI_INT, 6);
    }
    static int free(void* state) {
        static_cast<Job*>(state)->calls += "free ";
        return static_cast<Job*>(state)->free_result;
    }
    static int cancel(void* state, int complete) {
        static_cast<Job*>(state)->calls += complete ? "late-cancel " : "cancel ";
        return MPI_SUCCESS;
    }

    MPI_Request request = MPI_REQUEST_NULL;
    std::string calls;
    int free_result = MPI_SUCCESS;
};

TEST(Generalized, CallbacksRunInTheStandardsOrder) {
    Job job;
    EXPECT_FALSE(is_done(job.request));
    EXPECT_SUCCESS(MPI_Cancel(&job.request));
    EXPECT_SUCCESS(MPI_Grequest_complete(job.request));
    EXPECT_ERROR(MPI_Grequest_complete(job.request), MPI_ERR_REQUEST, "complete already");
    EXPECT_SUCCESS(MPI_Cancel(&job.request));
    EXPECT_TRUE(is_done(job.request));
    EXPECT_THAT(finish(job.request), Describes(4, 5, 6));
    EXPECT_EQ(job.calls, "cancel late-cancel query query free ");
}

TEST(Generalized, OneFreedEarlyLastsUntilItIsComplete) {
    Job job;
    const MPI_Request copy = job.request;
    EXPECT_SUCCESS(MPI_Request_free(&job.request));
    EXPECT_EQ(job.calls, "");
    EXPECT_SUCCESS(MPI_Grequest_complete(copy));
    EXPECT_EQ(job.calls, "free ");
    EXPECT_ERROR(MPI_Grequest_complete(copy), MPI_ERR_REQUEST, "freed");
}

TEST(Generalized, TheWaitReturnsACallbacksCode) {
    Job job;
    job.free_result = MPI_ERR_QUOTA;
    MPI_Grequest_complete(job.request);
    EXPECT_EQ(MPI_Wait(&job.request, MPI_STATUS_IGNORE), MPI_ERR_QUOTA);
    EXPECT_EQ(job.request, MPI_REQUEST_NULL);
}

TEST(Generalized, AnotherThreadWakesASleepingWait) {
    Job job;
    const std::jthread completer([request = job.request] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        MPI_Grequest_complete(request);
    });
    EXPECT_THAT(finish(job.request), Describes(4, 5, 6));
}

TEST(Requests, ThreadsExchangeAtTheSameTime) {
    const auto exchange = [](int tag) {
        for (int round = 0; round < 100; ++round) {
            const int count = round % 10 == 0 ? 30'000 : round;
            const std::vector<int> data = data_from(world_rank(), count);
            MPI_Request send = start_send(data, right_rank(), tag);
            expect_message(left_rank(), tag, count);
            finish(send);
        }
    };
    std::vector<std::jthread> threads;
    for (const int tag : {0, 1, 2}) threads.emplace_back(exchange, tag);
}

}  // namespace
}  // namespace methane::test
