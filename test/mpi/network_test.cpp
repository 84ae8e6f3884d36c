// What the device and the windows do differently between nodes: messages pushed ahead of their match, bursts
// that share frames, and epochs that end in line with their operations. The results are the same on any path.
#include <unistd.h>

#include "messages.hpp"
#include "windows.hpp"

namespace methane::test {
namespace {

// The outermost ranks lie on different nodes when there are several.
class Outermost : public testing::Test {
protected:
    void SetUp() override { SKIP_UNLESS_RANKS(2); }

    const int last = world_size() - 1;
    const bool is_first = world_rank() == 0, is_last = world_rank() == last;
};

using LongMessages = Outermost;

// Around a frame, one write to TCP, and the longest that is pushed ahead.
constexpr int counts[] = {1'050,  2'049,  8'200,  16'300,  32'769,  65'536,
                          65'537, 81'250, 81'251, 300'000, 524'288, 524'289};

TEST_F(LongMessages, ArriveWhetherTheReceiveIsEarlyOrLate) {
    for (const bool is_late : {false, true, false}) {
        for (const int count : counts) {
            const std::vector<int> data = data_from(0, count);
            std::vector<int> buffer(count);
            MPI_Request request = MPI_REQUEST_NULL;
            if (is_last && !is_late) request = start_receive(buffer, 0, 1);
            MPI_Barrier(world);
            if (is_first) request = start_send(data, last, 1);
            MPI_Barrier(world);
            if (is_last && is_late) request = start_receive(buffer, 0, 1);
            finish(request);
            EXPECT_TRUE(!is_last || buffer == data) << count;
        }
    }
}

TEST_F(LongMessages, WaitForTheirReceiveAndCanBeCancelledUntilThen) {
    // The receiver is early often enough for the sender to go back to pushing ahead.
    const std::vector<int> data = data_from(0, 100'000);
    for (int round = 0; round < 20; ++round) {
        std::vector<int> buffer(data.size());
        MPI_Request request = is_last ? start_receive(buffer, 0, 1) : MPI_REQUEST_NULL;
        MPI_Barrier(world);
        if (is_first) request = start_send(data, last, 1);
        finish(request);
    }
    MPI_Request request = is_first ? start_send(data, last, 2) : MPI_REQUEST_NULL;
    MPI_Barrier(world);
    if (is_first) {
        EXPECT_FALSE(is_done(request));
        MPI_Cancel(&request);
        EXPECT_TRUE(was_cancelled(finish(request)));
    }
    MPI_Barrier(world);
    if (is_first) MPI_Send(data_from(0, 90'000).data(), 90'000, MPI_INT, last, 2, world);
    if (is_last) expect_message(0, 2, 90'000);
}

using Bursts = Outermost;

TEST_F(Bursts, ALoneSendAfterManyPairsStillLeavesAndAllKeepTheirOrder) {
    for (int round = 0; round < 40; ++round) {
        const int sends = round % 10 == 9 ? 1 : 2;
        const std::vector<int> data[] = {data_from(0, 1 + round), data_from(0, 300 * round)};
        std::vector<MPI_Request> requests;
        for (int index = 0; index < sends; ++index) {
            if (is_first) requests.push_back(start_send(data[index], last, round / 4));
            if (is_last) expect_message(0, round / 4, static_cast<int>(data[index].size()));
        }
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    }
}

// A transport may take a large buffer for each message that it has read and not yet handed over.
TEST_F(Bursts, ManyShortMessagesTakeBoundedMemory) {
    constexpr int messages = 10'000, marker = 9;
    if (is_first) {
        for (int index = 0; index < messages; ++index) MPI_Send(&index, 1, MPI_INT, last, 1, world);
        MPI_Send(nullptr, 0, MPI_INT, last, marker, world);
    } else if (is_last) {
        const long before = kibibytes_of("RssAnon:");
        usleep(100'000);
        MPI_Recv(nullptr, 0, MPI_INT, 0, marker, world, MPI_STATUS_IGNORE);
        EXPECT_LT(kibibytes_of("RssAnon:") - before, 40 * 1024);
        for (int index = 0, value = 0; index < messages; ++index) {
            MPI_Recv(&value, 1, MPI_INT, 0, 1, world, MPI_STATUS_IGNORE);
            ASSERT_EQ(value, index);
        }
    }
}

using Epochs = Outermost;

// The lengths take turns between messages, a message of its own, and the netmod's put and get.
TEST_F(Epochs, EachSeesTheLastOnesDataWhicheverWayTheyTook) {
    constexpr int length = 40'000;
    const Array<int> array(Flavor::created, length);
    std::vector<int> model(length), fetched(length);
    int value = 0;
    MPI_Win_fence(0, array);
    for (const int written : {1, length, 5'000, 1, 5'000, length}) {
        for (const int read : {1, 5'000, length}) {
            const std::vector<int> data(written, ++value);
            std::copy(data.begin(), data.end(), model.begin());
            if (is_first) MPI_Put(data.data(), written, MPI_INT, last, 0, written, MPI_INT, array);
            MPI_Win_fence(0, array);
            if (is_first) MPI_Get(fetched.data(), read, MPI_INT, last, 0, read, MPI_INT, array);
            MPI_Win_fence(0, array);
            // The get has ended, so this must not show in it.
            model[read - 1] = -value;
            if (is_last) array.data()[read - 1] = -value;
            if (is_first) {
                EXPECT_TRUE(std::equal(model.begin(), model.begin() + read - 1, fetched.begin()));
                EXPECT_NE(fetched[read - 1], -value);
            }
            MPI_Win_fence(0, array);
        }
    }
    EXPECT_TRUE(!is_last || std::equal(model.begin(), model.end(), array.data()));
}

TEST_F(Epochs, LongAccumulatesKeepTheirOrderAmongShortOnes) {
    constexpr int length = 600'001;  // three parts
    for (const Flavor flavor : {Flavor::created, Flavor::dynamic}) {
        const Array<int> array(flavor, length + 1, 1);
        const std::vector<int> data = data_from(0, length);
        const int three = 3;
        if (is_first) {
            MPI_Win_lock(MPI_LOCK_SHARED, last, 0, array);
            MPI_Accumulate(&three, 1, MPI_INT, last, array.at(last, 1), 1, MPI_INT, MPI_REPLACE, array);
            MPI_Accumulate(data.data(), length, MPI_INT, last, array.at(last, 1), length, MPI_INT, MPI_SUM,
                           array);
            MPI_Accumulate(&three, 1, MPI_INT, last, array.at(last, length), 1, MPI_INT, MPI_PROD, array);
            EXPECT_SUCCESS(MPI_Win_unlock(last, array));
        }
        std::vector<int> expected(length + 1, 1);
        if (is_last) {
            expected[1] = 3;
            for (int index = 0; index < length; ++index) expected[index + 1] += data[index];
            expected[length] *= 3;
        }
        EXPECT_TRUE(array.settled() == expected);
    }
}

}  // namespace
}  // namespace methane::test
