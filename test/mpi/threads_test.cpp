#include "threads.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace methane::test {

int required_thread_level() { return MPI_THREAD_MULTIPLE; }

namespace {

// One size for each way that a message can take.
constexpr std::array counts{0, 1, 300, 9000, 70'000};

// Gives each thread a duplicate of the world.
void on_threads_with_comms(int count, const std::function<void(int, MPI_Comm)>& work) {
    std::vector<MPI_Comm> comms(count);
    for (MPI_Comm& comm : comms) EXPECT_SUCCESS(MPI_Comm_dup(world, &comm));
    on_threads(count, [&](int thread) {
        work(thread, comms[thread]);
        EXPECT_SUCCESS(MPI_Comm_free(&comms[thread]));
    });
}

void pass_round_the_ring(int tag, MPI_Comm comm) {
    for (int round = 0; round < 4; ++round) {
        for (const int count : counts) {
            const std::vector<int> data = data_from(world_rank(), count);
            MPI_Request send = start_send(data, right_rank(), tag, comm);
            expect_message(left_rank(), tag, count, comm);
            finish(send);
        }
    }
}

void expect_sum_of_ranks(int addend, int count, bool blocking, MPI_Comm comm) {
    const int size = size_of(comm);
    std::vector<int> values(count, rank_in(comm) + addend);
    MPI_Request request = MPI_REQUEST_NULL;
    EXPECT_SUCCESS(
        blocking ? MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_SUM, comm)
                 : MPI_Iallreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_SUM, comm, &request));
    finish(request);
    EXPECT_TRUE(values == std::vector<int>(count, size * (size - 1) / 2 + size * addend));
}

TEST(Threads, ShareOneCommunicator) {
    on_threads(4, [](int thread) { pass_round_the_ring(thread, world); });
}

TEST(Threads, OutnumberTheVcisWithTheirCommunicators) {
    on_threads_with_comms(6, [](int, MPI_Comm comm) { pass_round_the_ring(0, comm); });
}

// The bursts are long enough for a lock to favour the thread, and the next thread then takes that away.
TEST(Threads, KeepTheirOwnMessagesInOrder) {
    constexpr int bursts = 3, length = 1500;
    on_threads(3, [](int thread) {
        const std::vector<int> sent = data_from(thread, length);
        for (int burst = 0; burst < bursts; ++burst) {
            std::vector<int> received(length);
            std::vector<MPI_Request> requests(2 * length);
            for (int index = 0; index < length; ++index) {
                MPI_Irecv(&received[index], 1, MPI_INT, left_rank(), thread, world, &requests[index]);
                MPI_Isend(&sent[index], 1, MPI_INT, right_rank(), thread, world, &requests[length + index]);
            }
            EXPECT_SUCCESS(MPI_Waitall(2 * length, requests.data(), MPI_STATUSES_IGNORE));
            EXPECT_TRUE(received == sent);
        }
    });
}

TEST(Threads, TakeEachProbedMessageOnce) {
    constexpr int receivers = 3, each = 20;
    std::array<std::atomic<int>, receivers * each> times_taken{};
    on_threads(receivers + 1, [&](int thread) {
        if (thread == receivers) {
            for (int tag = 0; tag < receivers * each; ++tag) {
                const std::vector<int> data = data_from(tag, counts[tag % counts.size()]);
                EXPECT_SUCCESS(MPI_Send(data.data(), data.size(), MPI_INT, right_rank(), tag, world));
            }
            return;
        }
        for (int taken = 0; taken < each; ++taken) {
            MPI_Message message;
            MPI_Status status;
            ASSERT_SUCCESS(MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &message, &status));
            std::vector<int> buffer(count_in(status));
            EXPECT_SUCCESS(MPI_Mrecv(buffer.data(), buffer.size(), MPI_INT, &message, &status));
            EXPECT_TRUE(buffer == data_from(status.MPI_TAG, counts[status.MPI_TAG % counts.size()]));
            ++times_taken.at(status.MPI_TAG);
        }
    });
    for (const std::atomic<int>& times : times_taken) EXPECT_EQ(times, 1);
}

// Waits for a request on one thread, while another does `end` to it. The first round lets the waiter fall
// asleep.
MPI_Status finish_while_another_thread(void (*end)(MPI_Request), MPI_Request request, int round) {
    const std::jthread other([=] {
        if (round == 0) let_others_fall_asleep();
        end(request);
    });
    return finish(request);
}

TEST(Threads, CancelWhatAnotherWaitsFor) {
    std::vector<int> buffer(1);
    const auto cancel = [](MPI_Request request) { EXPECT_SUCCESS(MPI_Cancel(&request)); };
    for (int round = 0; round < 10; ++round)
        EXPECT_TRUE(was_cancelled(finish_while_another_thread(cancel, start_receive(buffer, 0, 5), round)));
}

TEST(Threads, CompleteGeneralizedRequestsThatAnotherWaitsFor) {
    const auto query = [](void*, MPI_Status* status) { return MPI_Status_set_elements(status, MPI_INT, 3); };
    const auto count_freed = [](void* freed) {
        ++*static_cast<int*>(freed);
        return MPI_SUCCESS;
    };
    const auto cancel = [](void*, int) { return MPI_SUCCESS; };
    const auto complete = [](MPI_Request request) { EXPECT_SUCCESS(MPI_Grequest_complete(request)); };
    int freed = 0;
    for (int round = 0; round < 10; ++round) {
        MPI_Request request;
        ASSERT_SUCCESS(MPI_Grequest_start(query, count_freed, cancel, &freed, &request));
        EXPECT_EQ(count_in(finish_while_another_thread(complete, request, round)), 3);
    }
    EXPECT_EQ(freed, 10);
}

TEST(Threads, FinishRequestsThatAnotherStarted) {
    constexpr int threads = 3;
    const std::vector<int> data = data_from(world_rank(), counts.back());
    std::vector<std::vector<int>> buffers(threads, std::vector<int>(data.size()));
    std::array<MPI_Request, threads> sends{}, receives{};
    on_threads(threads, [&](int thread) {
        receives[thread] = start_receive(buffers[thread], left_rank(), thread);
        sends[thread] = start_send(data, right_rank(), thread);
    });
    on_threads(2, [&](int thread) {
        EXPECT_SUCCESS(MPI_Waitall(threads, (thread == 0 ? sends : receives).data(), MPI_STATUSES_IGNORE));
    });
    for (const std::vector<int>& buffer : buffers)
        EXPECT_TRUE(buffer == data_from(left_rank(), counts.back()));
}

TEST(Threads, RunCollectivesInParallel) {
    on_threads_with_comms(3, [](int thread, MPI_Comm comm) {
        for (const int count : counts) {
            expect_sum_of_ranks(thread, count, true, comm);
            expect_sum_of_ranks(thread, count, false, comm);
            const int root = count % world_size();
            std::vector<int> data = data_from(world_rank() + thread, count);
            EXPECT_SUCCESS(MPI_Bcast(data.data(), count, MPI_INT, root, comm));
            EXPECT_TRUE(data == data_from(root + thread, count));
        }
    });
}

TEST(Threads, MakeCommunicatorsAndDatatypesInParallel) {
    on_threads_with_comms(3, [](int thread, MPI_Comm parent) {
        for (int round = 0; round < 3; ++round) {
            MPI_Group everyone;
            MPI_Comm_group(world, &everyone);
            std::array<MPI_Comm, 4> comms{};
            MPI_Request request;
            EXPECT_SUCCESS(MPI_Comm_idup(parent, &comms[0], &request));
            EXPECT_SUCCESS(MPI_Comm_dup(parent, &comms[1]));
            EXPECT_SUCCESS(MPI_Comm_split(parent, world_rank() % 2, 0, &comms[2]));
            EXPECT_SUCCESS(MPI_Comm_create_group(world, everyone, thread, &comms[3]));
            finish(request);
            MPI_Datatype type = every_other_int(thread + 1);
            for (MPI_Comm& comm : comms) {
                expect_sum_of_ranks(thread, 1, true, comm);
                EXPECT_SUCCESS(MPI_Comm_free(&comm));
            }
            EXPECT_SUCCESS(MPI_Type_free(&type));
            EXPECT_SUCCESS(MPI_Group_free(&everyone));
        }
    });
}

TEST(Threads, WakeOneByOne) {
    constexpr int sleepers = 4;
    std::array<MPI_Comm, sleepers> comms{};
    for (MPI_Comm& comm : comms) EXPECT_SUCCESS(MPI_Comm_dup(world, &comm));
    on_threads(sleepers + 1, [&](int thread) {
        if (thread < sleepers) return expect_message(left_rank(), 0, counts[thread + 1], comms[thread]);
        for (int sleeper = 0; sleeper < sleepers; ++sleeper) {
            let_others_fall_asleep();
            const std::vector<int> data = data_from(world_rank(), counts[sleeper + 1]);
            EXPECT_SUCCESS(MPI_Ssend(data.data(), data.size(), MPI_INT, right_rank(), 0, comms[sleeper]));
        }
    });
    for (MPI_Comm& comm : comms) EXPECT_SUCCESS(MPI_Comm_free(&comm));
}

// The synchronous send ends only if the wait on one communicator also serves the other.
TEST(Threads, AWaitMakesProgressOnOtherCommunicators) {
    on_threads_with_comms(1, [](int, MPI_Comm comm) {
        std::vector<int> buffer(1);
        const std::vector<int> data = data_from(world_rank(), 1);
        MPI_Request receive = start_receive(buffer, left_rank(), 0, comm);
        if (world_rank() != 0) expect_message(left_rank(), 0, 0);
        EXPECT_SUCCESS(MPI_Ssend(data.data(), 1, MPI_INT, right_rank(), 0, comm));
        EXPECT_SUCCESS(MPI_Send(nullptr, 0, MPI_INT, right_rank(), 0, world));
        if (world_rank() == 0) expect_message(left_rank(), 0, 0);
        finish(receive);
        EXPECT_EQ(buffer, data_from(left_rank(), 1));
    });
}

}  // namespace
}  // namespace methane::test
