// Flow control, sleeping, and what finishes while the application is outside MPI.
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <numeric>
#include <vector>

#include "support.hpp"
#include "support/sockets.hpp"

namespace methane::test {
namespace {

// Lets a rank stay outside MPI until its partner sends a signal.
class Progress : public testing::Test {
protected:
    void SetUp() override {
        SKIP_UNLESS_RANKS(2);
        sigemptyset(&signals_);
        sigaddset(&signals_, SIGUSR1);
        pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
        // The outermost ranks lie on different nodes when there are several.
        is_first = world_rank() == 0;
        is_last = world_rank() == last;
        const int own_pid = getpid();
        if (is_first || is_last)
            MPI_Sendrecv(&own_pid, 1, MPI_INT, other(), 0, &other_pid_, 1, MPI_INT, other(), 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    int other() const { return is_first ? last : 0; }
    void signal_other() const { kill(other_pid_, SIGUSR1); }
    bool signal_came() const {
        const timespec patience{30, 0};
        return sigtimedwait(&signals_, nullptr, &patience) == SIGUSR1;
    }

    const int last = world_size() - 1;
    bool is_first = false, is_last = false;

private:
    sigset_t signals_{};
    int other_pid_ = 0;
};

TEST_F(Progress, BurstOfShortSendsLeavesWithoutAnotherCall) {
    std::vector<int> values(5000);  // more than a ring holds
    std::vector<MPI_Request> requests(values.size());
    for (const int count : {3, 5000}) {
        if (is_first) {
            std::iota(values.begin(), values.end(), count);
            for (int index = 0; index < count; ++index)
                MPI_Isend(&values[index], 1, MPI_INT, last, 1, MPI_COMM_WORLD, &requests[index]);
            signal_other();
            EXPECT_TRUE(signal_came());
            EXPECT_SUCCESS(MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE));
        } else if (is_last) {
            ASSERT_TRUE(signal_came());
            for (int index = 0, value = 0; index < count; ++index) {
                MPI_Recv(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                ASSERT_EQ(value, count + index);
            }
            signal_other();
        }
    }
}

TEST_F(Progress, LongTransferFinishesWhileOneSideComputes) {
    std::vector<int> expected(1 << 20), data(expected.size());
    std::iota(expected.begin(), expected.end(), 7);
    const int count = static_cast<int>(data.size());
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_first) {
        MPI_Isend(expected.data(), count, MPI_INT, last, 1, MPI_COMM_WORLD, &request);
        EXPECT_TRUE(signal_came());
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Irecv(data.data(), count, MPI_INT, last, 2, MPI_COMM_WORLD, &request);
        EXPECT_TRUE(signal_came());
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        EXPECT_TRUE(data == expected);
    } else if (is_last) {
        MPI_Recv(data.data(), count, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        signal_other();
        MPI_Ssend(data.data(), count, MPI_INT, 0, 2, MPI_COMM_WORLD);
        signal_other();
    }
}

// Network libraries call a message sent while they still hold the part that its socket had no room for.
TEST_F(Progress, SendsThatFilledTheSocketArriveWithoutAnotherCall) {
    size_tcp_buffers(64 * 1024);
    std::vector<char> data(250'000, is_first ? 'x' : 0);
    for (const int size : {4000, 20'000, 250'000}) {
        for (int count = 1; count * size <= 500'000; ++count) {
            if (is_first) {
                for (int sent = 0; sent < count; ++sent)
                    MPI_Send(data.data(), size, MPI_CHAR, last, 1, MPI_COMM_WORLD);
                ASSERT_TRUE(signal_came()) << count << " messages of " << size << " bytes";
            } else if (is_last) {
                usleep(2000);
                for (int received = 0; received < count; ++received)
                    MPI_Recv(data.data(), size, MPI_CHAR, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                EXPECT_EQ(data[size - 1], 'x');
                signal_other();
            }
        }
    }
    size_tcp_buffers(4 << 20);
}

TEST_F(Progress, UnexpectedMessagesTakeBoundedMemoryAndKeepTheirOrder) {
    constexpr int messages = 4000, words = 8192, marker = 9;  // 125 MiB
    if (is_first) {
        std::vector<int> data(messages + words);
        std::iota(data.begin(), data.end(), 0);
        std::vector<MPI_Request> requests(messages);
        for (int index = 0; index < messages; ++index)
            MPI_Isend(&data[index], words, MPI_INT, last, 1, MPI_COMM_WORLD, &requests[index]);
        MPI_Send(nullptr, 0, MPI_INT, last, marker, MPI_COMM_WORLD);
        EXPECT_SUCCESS(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE));
    } else if (is_last) {
        const long before = kibibytes_of("RssAnon:");
        MPI_Recv(nullptr, 0, MPI_INT, 0, marker, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        EXPECT_LT(kibibytes_of("RssAnon:") - before, 48 * 1024);
        std::vector<int> data(words);
        for (int index = 0; index < messages; ++index) {
            MPI_Recv(data.data(), words, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            ASSERT_EQ(data.front(), index);
            ASSERT_EQ(data.back(), index + words - 1);
        }
    }
}

TEST_F(Progress, CreditComesBackSoShortSendsStayBuffered) {
    std::vector<char> out(16 * 1024, 'x'), in(out.size());
    const int size = static_cast<int>(out.size());
    // Both send before they receive, 40 MiB in all: that ends only if every send is buffered.
    for (int round = 0; round < 2500 && (is_first || is_last); ++round) {
        ASSERT_SUCCESS(MPI_Send(out.data(), size, MPI_CHAR, other(), 1, MPI_COMM_WORLD));
        ASSERT_SUCCESS(MPI_Recv(in.data(), size, MPI_CHAR, other(), 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        ASSERT_EQ(in.back(), 'x');
    }
}

int state_of(int pid) {
    std::ifstream stat("/proc/" + std::to_string(pid) + "/stat");
    std::string pid_field, name;
    unsigned char state = '?';
    stat >> pid_field >> name >> state;
    return state;
}

TEST_F(Progress, WaitingRankFallsAsleepAndIsWoken) {
    int pid = getpid(), value = 0;
    if (is_first) {
        MPI_Send(&pid, 1, MPI_INT, last, 1, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_INT, last, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        EXPECT_EQ(value, 'S');
    } else if (is_last) {
        MPI_Recv(&pid, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int look = 0; look < 20000 && (value = state_of(pid)) != 'S'; ++look) usleep(1000);
        MPI_Send(&value, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
    }
}

}  // namespace
}  // namespace methane::test
