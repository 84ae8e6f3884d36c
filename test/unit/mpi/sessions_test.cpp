#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

Outcome run_steps(const std::string& steps, const std::string& settings = "") {
    return run_shell(settings + " ./mpiexec -n 3 test/unit/mpi/sessions " + steps);
}

void expect_output(const std::string& steps, const std::string& output) {
    for (const char* settings : {"", "METHANE_NODES=2"}) {
        const Outcome outcome = run_steps(steps, settings);
        EXPECT_EQ(outcome.status, 0) << settings;
        EXPECT_EQ(outcome.errors, "") << settings;
        EXPECT_EQ(outcome.output, output) << settings;
    }
}

TEST(SessionJobs, NeedNoInitAndMayFollowEachOther) {
    expect_output("open initialized all close open self all close", "initialized 0\n3\n1\n3\n");
}

TEST(SessionJobs, MayComeBeforeAndOutlastTheWorldModel) {
    expect_output("open all init world finalize all close open all close", "3\n3\n3\n3\n");
}

TEST(SessionJobs, MayFirstComeAfterFinalize) {
    expect_output("init world finalize open all close", "3\n3\n");
}

TEST(SessionJobs, RanksMayOpenDifferentNumbers) {
    expect_output("0:open 0:self 0:close init world finalize 0:open 0:self 0:close", "1\n3\n1\n");
    expect_output("open close 0:open 0:self 0:close open all close", "1\n3\n");
}

TEST(SessionJobs, MayEndWithoutExitHandlers) {
    expect_output("open all close _exit", "3\n");
    expect_output("open all close 0:sleep _exit", "3\n");
    expect_output("open all 0:sleep 0:self close _exit", "3\n1\n");
    expect_output("open overfill close _exit", "3\n2\n");
    expect_output("open flood close _exit", "2\n");
}

TEST(SessionJobs, ARankThatAloneSkipsItsExitHandlersIsNamed) {
    const Outcome outcome = run_steps("open all close 0:_exit");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("rank 0 has exited, but other ranks wait for it"));
}

TEST(SessionJobs, TakeCheckpoints) { expect_output("open all quiesce resume all close", "3\n3\n"); }

TEST(SessionJobs, MistakesAreNamed) {
    EXPECT_THAT(run_steps("open world").errors, HasSubstr("MPI_COMM_WORLD exists only between MPI_Init and"));
    EXPECT_THAT(run_steps("open finalize").errors, HasSubstr("without MPI_Init"));
    EXPECT_THAT(run_steps("open close all").errors, HasSubstr("after the last MPI_Session_finalize"));
    EXPECT_EQ(run_steps("open").status, 1);
}

}  // namespace
}  // namespace methane::test
