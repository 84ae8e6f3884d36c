#include <algorithm>
#include <climits>
#include <random>

#include "messages.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;

constexpr int counts[] = {0, 1, 2, 11, 13, 100, 1000, 2047, 2049, 16'385, 100'000, large_count + 3};

// Each rank sends to its right. The receives are posted first, as a ready send needs.
void expect_delivery(auto send) {
    for (const int count : counts) {
        std::vector<int> buffer(count + 1, -1);
        MPI_Request receive = start_receive(buffer, left_rank(), count);
        MPI_Barrier(world);
        send(data_from(world_rank(), count));
        EXPECT_THAT(finish(receive), Describes(left_rank(), count, count));
        EXPECT_EQ(receive, MPI_REQUEST_NULL);
        std::vector<int> expected = data_from(left_rank(), count);
        expected.push_back(-1);
        EXPECT_TRUE(buffer == expected) << count << " ints";
    }
}

TEST(Send, BlockingModesDeliverEverySize) {
    for (const auto send : {MPI_Send, MPI_Ssend, MPI_Rsend}) {
        expect_delivery([&](const std::vector<int>& data) {
            EXPECT_SUCCESS(send(data.data(), data.size(), MPI_INT, right_rank(), data.size(), world));
        });
    }
}

TEST(Send, NonblockingModesDeliverEverySize) {
    for (const auto send : {MPI_Isend_c, MPI_Issend_c, MPI_Irsend_c}) {
        expect_delivery([&](const std::vector<int>& data) {
            MPI_Request request = MPI_REQUEST_NULL;
            EXPECT_SUCCESS(
                send(data.data(), data.size(), MPI_INT, right_rank(), data.size(), world, &request));
            EXPECT_NE(request, MPI_REQUEST_NULL);
            EXPECT_FALSE(was_cancelled(finish(request)));
        });
    }
}

TEST(Send, MessagesWaitForTheirReceives) {
    std::vector<std::vector<int>> data;
    std::vector<MPI_Request> sends;
    for (const int count : counts)
        sends.push_back(start_send(data.emplace_back(data_from(world_rank(), count)), right_rank(), count));
    MPI_Barrier(world);
    std::for_each(std::rbegin(counts), std::rend(counts),
                  [](int count) { expect_message(left_rank(), count, count); });
    EXPECT_SUCCESS(MPI_Waitall(sends.size(), sends.data(), MPI_STATUSES_IGNORE));
}

// Over a network, data near the start of a page is split and padded.
TEST(Send, DataMayStartAnywhereInAPage) {
    constexpr int page = 1024;  // ints
    for (const int count : {2'100, 17'000, 82'000, 600'000}) {
        const std::vector<int> data = data_from(world_rank(), count);
        std::vector<int> memory(count + 2 * page);
        int* const boundary =
            memory.data() + (-reinterpret_cast<std::uintptr_t>(memory.data()) / sizeof(int)) % page;
        for (const int offset : {0, 4, 16, 127, 128, 255, 256, 257, page - 17, page - 16, page - 1}) {
            std::ranges::copy(data, boundary + offset);
            MPI_Request send = MPI_REQUEST_NULL;
            EXPECT_SUCCESS(MPI_Isend(boundary + offset, count, MPI_INT, right_rank(), offset, world, &send));
            expect_message(left_rank(), offset, count);
            finish(send);
        }
    }
}

// Enough of them that every way of copying gets its trials, with the offers early and late.
TEST(Send, LongExchangesDeliverNewDataEachTime) {
    std::mt19937 random(world_rank());
    const int partner = std::min(world_rank() ^ 1, world_size() - 1);
    for (int round = 0; round < 60; ++round) {
        const int count = 70'000 + round / 30, room = round % 7 == 6 ? count + 100 : count;
        const std::vector<int> data[] = {data_from(world_rank() + round, count),
                                         data_from(world_rank() - round, count)};
        std::vector<int> buffers[] = {std::vector<int>(room), std::vector<int>(room)};
        std::vector<MPI_Request> requests;
        int flag = 0;
        for (int polls = random() % 3 * 50; polls > 0; --polls)
            MPI_Iprobe(partner, 9, world, &flag, MPI_STATUS_IGNORE);
        for (const int tag : {0, 1}) requests.push_back(start_receive(buffers[tag], partner, tag));
        for (const int tag : {0, 1}) requests.push_back(start_send(data[tag], partner, tag));
        EXPECT_SUCCESS(MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE));
        for (const int tag : {0, 1}) {
            std::vector<int> expected = data_from(partner + (tag == 0 ? round : -round), count);
            expected.resize(room);
            EXPECT_TRUE(buffers[tag] == expected) << "round " << round << ", tag " << tag;
        }
    }
}

TEST(Send, ASynchronousOneIsNotDoneBeforeItIsMatched) {
    const std::vector<int> data = data_from(world_rank(), 1);
    MPI_Request send;
    ASSERT_SUCCESS(MPI_Issend(data.data(), 1, MPI_INT, right_rank(), INT_MAX, world, &send));
    ASSERT_SUCCESS(MPI_Probe(left_rank(), INT_MAX, world, MPI_STATUS_IGNORE));
    MPI_Barrier(world);
    EXPECT_FALSE(is_done(send));
    MPI_Barrier(world);
    expect_message(left_rank(), INT_MAX, 1);
    finish(send);
}

TEST(Send, AbsoluteAddressesWorkFromTheBottom) {
    int sent = world_rank() + 5, received = -1;
    const int length = 1;
    MPI_Aint address;
    MPI_Datatype absolute;
    MPI_Get_address(&sent, &address);
    MPI_Type_create_hindexed(1, &length, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    EXPECT_SUCCESS(MPI_Sendrecv(MPI_BOTTOM, 1, absolute, right_rank(), 0, &received, 1, MPI_INT, left_rank(),
                                0, world, MPI_STATUS_IGNORE));
    EXPECT_EQ(received, left_rank() + 5);
    MPI_Type_free(&absolute);
}

TEST(Receive, TruncationFillsTheBufferAndNoMore) {
    for (const int count : {3, 5000, large_count}) {
        const std::vector<int> data = data_from(world_rank(), count);
        MPI_Request send = start_send(data, right_rank(), 4);
        std::vector<int> buffer(3, -1);
        MPI_Status status = soiled_status();
        EXPECT_ERROR(MPI_Recv(buffer.data(), 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status),
                     MPI_ERR_TRUNCATE, "MPI_Recv");
        const int first = data_from(left_rank(), count)[0];
        EXPECT_THAT(buffer, ElementsAre(first, first + 1, -1));
        EXPECT_EQ(status.MPI_SOURCE, left_rank());
        EXPECT_EQ(status.MPI_TAG, 4);
        EXPECT_EQ(status.MPI_ERROR, soiled_status().MPI_ERROR);
        finish(send);
    }
}

TEST(Receive, TheDatatypeAndCommunicatorMayBeFreedMeanwhile) {
    MPI_Comm comm;
    MPI_Comm_dup(world, &comm);
    MPI_Datatype type = every_other_int(3);
    std::vector<int> buffer(5, -1);
    MPI_Request receive;
    ASSERT_SUCCESS(MPI_Irecv(buffer.data(), 1, type, left_rank(), 0, comm, &receive));
    MPI_Type_free(&type);
    MPI_Barrier(world);
    const std::vector<int> data{1, 2, 3};
    MPI_Request send = start_send(data, right_rank(), 0, comm);
    MPI_Comm_free(&comm);
    finish(receive);
    finish(send);
    EXPECT_THAT(buffer, ElementsAre(1, -1, 2, -1, 3));
}

TEST(ProcNull, EveryCallSucceedsAtOnce) {
    int value = 3, flag = 0;
    MPI_Request request;
    EXPECT_SUCCESS(MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, world));
    EXPECT_SUCCESS(MPI_Bsend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, world));
    std::vector<MPI_Status> statuses(4, soiled_status());
    EXPECT_SUCCESS(MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 5, world, &statuses[0]));
    EXPECT_SUCCESS(MPI_Probe(MPI_PROC_NULL, 5, world, &statuses[1]));
    EXPECT_SUCCESS(MPI_Iprobe(MPI_PROC_NULL, 5, world, &flag, &statuses[2]));
    EXPECT_SUCCESS(
        MPI_Sendrecv_replace(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, world, &statuses[3]));
    EXPECT_SUCCESS(MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 5, world, &request));
    statuses.push_back(finish(request));
    EXPECT_THAT(statuses, testing::Each(IsFromNobody()));
    EXPECT_EQ(flag, 1);
    EXPECT_EQ(value, 3);
}

TEST(Sendrecv, AllFormsShiftRoundTheRing) {
    const int left = left_rank(), right = right_rank();
    for (const int count : counts) {
        const std::vector<int> data = data_from(world_rank(), count);
        std::vector<std::vector<int>> results{std::vector<int>(count), std::vector<int>(count), data, data};
        std::vector<MPI_Status> statuses(4, soiled_status());
        MPI_Request request;
        EXPECT_SUCCESS(MPI_Sendrecv(data.data(), count, MPI_INT, right, 1, results[0].data(), count, MPI_INT,
                                    left, 1, world, &statuses[0]));
        EXPECT_SUCCESS(MPI_Isendrecv(data.data(), count, MPI_INT, right, 1, results[1].data(), count, MPI_INT,
                                     MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request));
        statuses[1] = finish(request);
        EXPECT_SUCCESS(
            MPI_Sendrecv_replace(results[2].data(), count, MPI_INT, right, 1, left, 1, world, &statuses[2]));
        EXPECT_SUCCESS(
            MPI_Isendrecv_replace(results[3].data(), count, MPI_INT, right, 1, left, 1, world, &request));
        statuses[3] = finish(request);
        EXPECT_THAT(statuses, testing::Each(Describes(left, 1, count)));
        EXPECT_EQ(std::count(results.begin(), results.end(), data_from(left, count)), 4) << count << " ints";
    }
}

TEST(Sendrecv, ReplacingLeavesTheGapsOfItsDatatype) {
    MPI_Datatype type = every_other_int(2);
    std::vector<int> data{world_rank(), -world_rank(), world_rank() + 100};
    EXPECT_SUCCESS(MPI_Sendrecv_replace(data.data(), 1, type, right_rank(), 0, left_rank(), 0, world,
                                        MPI_STATUS_IGNORE));
    EXPECT_THAT(data, ElementsAre(left_rank(), -world_rank(), left_rank() + 100));
    MPI_Type_free(&type);
}

TEST(Sendrecv, ANonblockingOneWaitsForItsSendToo) {
    const std::vector<int> data = data_from(world_rank(), large_count);
    MPI_Request request;
    ASSERT_SUCCESS(MPI_Isendrecv(data.data(), large_count, MPI_INT, right_rank(), 0, nullptr, 0, MPI_INT,
                                 MPI_PROC_NULL, 0, world, &request));
    EXPECT_FALSE(is_done(request));
    MPI_Barrier(world);
    expect_message(left_rank(), 0, large_count);
    EXPECT_THAT(finish(request), IsFromNobody());
}

TEST(Sendrecv, WithOneselfKeepsOrderGapsAndBounds) {
    const int me = world_rank(), earlier = 7;
    const std::vector<int> data = {1, 2, 3, 4, 5};
    std::vector<int> buffer(5, -1);
    MPI_Status status = soiled_status();
    ASSERT_SUCCESS(MPI_Send(&earlier, 1, MPI_INT, me, 3, world));
    ASSERT_SUCCESS(
        MPI_Sendrecv(data.data(), 2, MPI_INT, me, 3, buffer.data(), 5, MPI_INT, me, 3, world, &status));
    EXPECT_THAT(buffer, ElementsAre(earlier, -1, -1, -1, -1));
    ASSERT_SUCCESS(MPI_Recv(buffer.data(), 5, MPI_INT, me, 3, world, &status));
    EXPECT_THAT(status, Describes(me, 3, 2));

    MPI_Datatype evens = MPI_DATATYPE_NULL;
    MPI_Type_vector(3, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    ASSERT_SUCCESS(
        MPI_Sendrecv(data.data(), 1, evens, me, 4, buffer.data(), 1, evens, me, 4, world, &status));
    EXPECT_THAT(buffer, ElementsAre(1, 2, 3, -1, 5));
    EXPECT_ERROR(MPI_Sendrecv(data.data(), 1, evens, me, 4, buffer.data(), 2, MPI_INT, me, 4, world, &status),
                 MPI_ERR_TRUNCATE);
    EXPECT_THAT(buffer, ElementsAre(1, 3, 3, -1, 5));
    MPI_Type_free(&evens);
}

TEST(Probe, DescribesAMessageAndLeavesIt) {
    for (const int count : {0, 7, large_count}) {
        int flag = 1;
        MPI_Status status = soiled_status();
        EXPECT_SUCCESS(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &flag, &status));
        EXPECT_EQ(flag, 0);
        MPI_Barrier(world);
        const std::vector<int> data = data_from(world_rank(), count);
        MPI_Request send = start_send(data, right_rank(), 9);
        while (!flag) ASSERT_SUCCESS(MPI_Iprobe(MPI_ANY_SOURCE, 9, world, &flag, &status));
        EXPECT_THAT(status, Describes(left_rank(), 9, count));
        status = soiled_status();
        EXPECT_SUCCESS(MPI_Probe(left_rank(), MPI_ANY_TAG, world, &status));
        EXPECT_THAT(status, Describes(left_rank(), 9, count));
        expect_message(left_rank(), 9, count);
        finish(send);
    }
}

TEST(MatchedProbe, TakesMessagesOutOfMatching) {
    const std::vector<int> large = data_from(world_rank(), large_count), small = data_from(world_rank(), 2),
                           last = data_from(world_rank(), 1);
    MPI_Request sends[] = {start_send(large, right_rank(), 1), start_send(small, right_rank(), 1),
                           start_send(last, right_rank(), 1)};
    MPI_Message first, second;
    MPI_Status status = soiled_status();
    ASSERT_SUCCESS(MPI_Mprobe(MPI_ANY_SOURCE, 1, world, &first, &status));
    EXPECT_THAT(status, Describes(left_rank(), 1, large_count));
    for (int flag = 0; !flag;)
        ASSERT_SUCCESS(MPI_Improbe(left_rank(), MPI_ANY_TAG, world, &flag, &second, &status));
    EXPECT_THAT(status, Describes(left_rank(), 1, 2));
    expect_message(left_rank(), 1, 1);

    std::vector<int> buffer(2);
    MPI_Message stale = second;
    EXPECT_ERROR(MPI_Mrecv(buffer.data(), -2, MPI_INT, &second, &status), MPI_ERR_COUNT, "-2");
    EXPECT_SUCCESS(MPI_Mrecv(buffer.data(), 2, MPI_INT, &second, &status));
    EXPECT_EQ(buffer, data_from(left_rank(), 2));
    EXPECT_EQ(second, MPI_MESSAGE_NULL);
    EXPECT_ERROR(MPI_Mrecv(buffer.data(), 2, MPI_INT, &stale, &status), MPI_ERR_REQUEST, "freed");

    buffer.resize(large_count);
    MPI_Request receive;
    EXPECT_SUCCESS(MPI_Imrecv(buffer.data(), large_count, MPI_INT, &first, &receive));
    EXPECT_EQ(first, MPI_MESSAGE_NULL);
    EXPECT_THAT(finish(receive), Describes(left_rank(), 1, large_count));
    EXPECT_TRUE(buffer == data_from(left_rank(), large_count));
    EXPECT_SUCCESS(MPI_Waitall(3, sends, MPI_STATUSES_IGNORE));
}

TEST(MatchedProbe, ATruncatedReceiveUsesTheMessageUp) {
    std::vector<int> data{1, 2};
    MPI_Request send = start_send(data, right_rank(), 0);
    MPI_Message message;
    int value = 0;
    ASSERT_SUCCESS(MPI_Mprobe(left_rank(), 0, world, &message, MPI_STATUS_IGNORE));
    EXPECT_ERROR(MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    EXPECT_EQ(message, MPI_MESSAGE_NULL);
    finish(send);
}

TEST(MatchedProbe, ProcNullGivesTheMessageOfNoProcess) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status = soiled_status();
    ASSERT_SUCCESS(MPI_Mprobe(MPI_PROC_NULL, 0, world, &message, MPI_STATUS_IGNORE));
    EXPECT_EQ(message, MPI_MESSAGE_NO_PROC);
    EXPECT_SUCCESS(MPI_Mrecv(nullptr, 0, MPI_INT, &message, &status));
    EXPECT_THAT(status, IsFromNobody());
    EXPECT_EQ(message, MPI_MESSAGE_NULL);
}

// Every rank sends a seeded list of messages to its right, and receives with a seeded list of patterns.
// Between two ranks MPI's order leaves no choice: each receive, in posting order, gets the earliest message
// that it matches.
TEST(Matching, AgreesWithAModelWhateverArrivesFirst) {
    constexpr int messages = 120, tags = 5;
    for (int seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        std::vector<int> tag_of(messages);
        std::vector<std::vector<int>> data, buffers;
        for (int index = 0; index < messages; ++index) {
            tag_of[index] = random() % tags;
            data.emplace_back(random() % 10 == 0 ? 1 + random() % 40'000 : 1 + random() % 30, index);
        }

        struct Pattern {
            int source, tag, match;
        };
        std::vector<Pattern> patterns;
        std::vector<int> unmatched(messages);
        std::iota(unmatched.begin(), unmatched.end(), 0);
        while (!unmatched.empty()) {
            const int tag = random() % 3 == 0 ? MPI_ANY_TAG : tag_of[unmatched[random() % unmatched.size()]];
            const auto match = std::find_if(unmatched.begin(), unmatched.end(), [&](int index) {
                return tag == MPI_ANY_TAG || tag == tag_of[index];
            });
            patterns.push_back({random() % 2 ? MPI_ANY_SOURCE : left_rank(), tag, *match});
            buffers.emplace_back(40'000, -1);
            unmatched.erase(match);
        }

        std::vector<MPI_Request> sends, receives;
        while (sends.size() + receives.size() < 2 * messages) {
            const std::size_t burst = 1 + random() % 40;
            const bool sending = random() % 2;
            std::vector<MPI_Request>& posted = sending ? sends : receives;
            for (std::size_t at = posted.size(), end = std::min<std::size_t>(at + burst, messages); at < end;
                 ++at)
                posted.push_back(sending ? start_send(data[at], right_rank(), tag_of[at])
                                         : start_receive(buffers[at], patterns[at].source, patterns[at].tag));
            if (random() % 2) MPI_Barrier(world);
        }

        for (int at = 0; at < messages; ++at) {
            const int match = patterns[at].match, count = data[match].size();
            ASSERT_THAT(finish(receives[at]), Describes(left_rank(), tag_of[match], count))
                << "seed " << seed;
            ASSERT_TRUE(std::equal(data[match].begin(), data[match].end(), buffers[at].begin()))
                << "seed " << seed;
        }
        EXPECT_SUCCESS(MPI_Waitall(messages, sends.data(), MPI_STATUSES_IGNORE));
    }
}

TEST(Matching, WildcardsKeepEachSendersOrder) {
    constexpr int each = 300;
    std::vector<int> serials(each);
    std::iota(serials.begin(), serials.end(), 0);
    std::vector<MPI_Request> sends(each);
    for (const int serial : serials)
        MPI_Isend(&serials[serial], 1, MPI_INT, 0, serial % 7, world, &sends[serial]);
    std::vector<int> next(world_size());
    for (int count = 0; world_rank() == 0 && count < each * world_size(); ++count) {
        int serial = -1;
        MPI_Status status;
        ASSERT_SUCCESS(MPI_Recv(&serial, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status));
        ASSERT_EQ(serial, next.at(status.MPI_SOURCE)++);
        ASSERT_EQ(status.MPI_TAG, serial % 7);
    }
    EXPECT_SUCCESS(MPI_Waitall(each, sends.data(), MPI_STATUSES_IGNORE));
}

TEST(BadArguments, AreRefusedByName) {
    int value = 0;
    const std::string size = std::to_string(world_size());
    MPI_Status* const ignore = MPI_STATUS_IGNORE;
    EXPECT_ERROR(MPI_Send(&value, 1, MPI_INT, world_size(), 0, world), MPI_ERR_RANK,
                 "MPI_Send: destination " + size);
    EXPECT_ERROR(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, world), MPI_ERR_RANK, "MPI_ANY_SOURCE");
    EXPECT_ERROR(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, world), MPI_ERR_TAG,
                 "tag " + std::to_string(MPI_ANY_TAG) + " (MPI_ANY_TAG)");
    EXPECT_ERROR(MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, -5, world), MPI_ERR_TAG, "tag -5");
    EXPECT_ERROR(MPI_Send(&value, -3, MPI_INT, 0, 0, world), MPI_ERR_COUNT, "count -3");
    EXPECT_ERROR(MPI_Send_c(&value, LLONG_MAX / 2, MPI_INT, 0, 0, world), MPI_ERR_COUNT, "MPI_Send_c");
    EXPECT_ERROR(MPI_Send(nullptr, 1, MPI_INT, 0, 0, world), MPI_ERR_BUFFER, "NULL");
    EXPECT_ERROR(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, world), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    EXPECT_ERROR(MPI_Isend(&value, 1, MPI_INT, 0, 0, world, nullptr), MPI_ERR_ARG, "request is NULL");
    EXPECT_ERROR(MPI_Recv(&value, 1, MPI_INT, -7, 0, world, ignore), MPI_ERR_RANK, "source -7");
    EXPECT_ERROR(MPI_Recv(&value, 1, MPI_INT, MPI_ROOT, 0, world, ignore), MPI_ERR_RANK, "MPI_ROOT");
    EXPECT_ERROR(MPI_Recv(&value, 1, MPI_INT, 0, -8, world, ignore), MPI_ERR_TAG, "tag -8");
#ifndef MPI_ABI_VERSION  // where NULL is MPI_STATUS_IGNORE
    EXPECT_ERROR(MPI_Recv(&value, 1, MPI_INT, 0, 0, world, nullptr), MPI_ERR_ARG, "status is NULL");
#endif
    EXPECT_ERROR(MPI_Probe(world_size(), 0, world, ignore), MPI_ERR_RANK, "source " + size);
    EXPECT_ERROR(MPI_Sendrecv_replace(&value, 1, MPI_INT, world_rank(), 0, 0, -9, world, ignore), MPI_ERR_TAG,
                 "-9");

    MPI_Datatype uncommitted;
    MPI_Type_contiguous(1, MPI_INT, &uncommitted);
    EXPECT_ERROR(MPI_Send(&value, 1, uncommitted, 0, 0, world), MPI_ERR_TYPE, "MPI_Type_commit");
    MPI_Type_free(&uncommitted);

    int anything_was_sent = 1;
    MPI_Barrier(world);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &anything_was_sent, ignore);
    EXPECT_EQ(anything_was_sent, 0);
}

}  // namespace
}  // namespace methane::test
