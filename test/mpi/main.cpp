#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "support.hpp"

namespace methane::test {
namespace {

constexpr unsigned seconds_per_test = 60;

char overdue_message[256];  // written ahead of time, since a signal handler may not format

void on_overdue(int /*signal*/) {
    std::ignore = write(STDERR_FILENO, overdue_message, strlen(overdue_message));
    _exit(1);
}

// Says nothing until something fails, and then names the rank.
class RankReporter : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& test) override {
        test_name_ = std::string(test.test_suite_name()) + "." + test.name();
        std::snprintf(overdue_message, sizeof overdue_message, "rank %d: %s has not ended after %u s\n",
                      rank_, test_name_.c_str(), seconds_per_test);
        alarm(seconds_per_test);
    }

    void OnTestPartResult(const testing::TestPartResult& result) override {
        if (!result.failed()) return;
        std::fprintf(stderr, "rank %d: %s: %s:%d: %s\n", rank_, test_name_.c_str(),
                     result.file_name() ? result.file_name() : "", result.line_number(), result.message());
    }

    // After a failure the other ranks may wait for ever for this one. The barrier keeps a wildcard receive
    // from taking the next test's message.
    void OnTestEnd(const testing::TestInfo& test) override {
        if (test.result()->Failed() || MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS) {
            std::fprintf(stderr, "[  FAILED  ] %s, on rank %d of %d\n", test_name_.c_str(), rank_,
                         world_size());
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        alarm(0);
    }

    void OnTestProgramEnd(const testing::UnitTest& tests) override {
        if (rank_ == 0 && tests.Passed())
            std::printf("%d passed, %d skipped\n", tests.successful_test_count(), tests.skipped_test_count());
    }

    const int rank_ = world_rank();
    std::string test_name_;
};

}  // namespace

[[gnu::weak]] int required_thread_level() { return MPI_THREAD_SINGLE; }

}  // namespace methane::test

int main(int argc, char** argv) {
    using namespace methane::test;
    testing::InitGoogleMock(&argc, argv);
    int provided = 0;
    MPI_Init_thread(&argc, &argv, required_thread_level(), &provided);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    std::signal(SIGALRM, on_overdue);
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new RankReporter);

    const int result = RUN_ALL_TESTS();
    return MPI_Finalize() == MPI_SUCCESS ? result : 1;
}
