#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> run_job(const std::string& settings, const std::string& rank_without_threads = "") {
    const Outcome outcome = run_shell("METHANE_NETMOD_PATH=.libs " + settings +
                                      " ./mpiexec -n 2 test/unit/mpi/vcis " + rank_without_threads);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.sorted_lines();
}

TEST(Vcis, TwoThreadsCommunicatorsShareNeitherVciNorWorker) {
    EXPECT_THAT(run_job(""), ElementsAre("rank 0: 2 VCIs, 0 workers", "rank 1: 2 VCIs, 0 workers"));
    EXPECT_THAT(run_job("METHANE_NODES=2"),
                ElementsAre("rank 0: 2 VCIs, 2 workers", "rank 1: 2 VCIs, 2 workers"));
}

TEST(Vcis, ThePoolIsBounded) {
    EXPECT_THAT(run_job("METHANE_NODES=2 METHANE_VCIS=1"),
                ElementsAre("rank 0: 1 VCIs, 1 workers", "rank 1: 1 VCIs, 1 workers"));
}

// Rank 0 mints the contexts, so the size of its pool bounds the others' use of theirs.
TEST(Vcis, RanksMayHaveDifferentThreadLevels) {
    EXPECT_THAT(run_job("", "1"), ElementsAre("rank 0: 2 VCIs, 0 workers", "rank 1: 1 VCIs, 0 workers"));
    EXPECT_THAT(run_job("METHANE_NODES=2", "1"),
                ElementsAre("rank 0: 2 VCIs, 2 workers", "rank 1: 1 VCIs, 1 workers"));
    EXPECT_THAT(run_job("METHANE_NODES=2", "0"),
                ElementsAre("rank 0: 1 VCIs, 1 workers", "rank 1: 1 VCIs, 1 workers"));
}

}  // namespace
}  // namespace methane::test
