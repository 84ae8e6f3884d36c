// The collectives' settings in whole jobs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string program = " test/mpi/algorithms_test '--gtest_filter=*Defaults*/allreduce' ";
const std::string job = " ./mpiexec -n 3" + program;

void expect_failure(const std::string& script, const std::string& words) {
    const Outcome outcome = run_shell(script);
    EXPECT_THAT(outcome.status, testing::Not(testing::AnyOf(0, 124)));
    EXPECT_THAT(outcome.errors, HasSubstr(words));
}

std::string report_of(const std::string& script) {
    const Outcome outcome = run_shell("export METHANE_VERBOSE=1; " + script);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.errors;
}

TEST(CollectiveSettings, AnUnknownNameListsTheValidOnes) {
    expect_failure("METHANE_COLL_SCAN=ring" + job,
                   "METHANE_COLL_SCAN cannot be \"ring\": scan has no algorithm named \"ring\"; it has "
                   "recursive_doubling");
}

TEST(CollectiveSettings, RanksThatDisagreeAreAnError) {
    expect_failure("./mpiexec -n 2" + program + ": -n 1 env METHANE_COLL_ALLREDUCE=ring" + program,
                   "this one has METHANE_COLL_ALLREDUCE=ring, and rank 0 has the defaults");
}

TEST(CollectiveSettings, AForcedAlgorithmRunsOrSaysWhyNot) {
    EXPECT_THAT(
        report_of("METHANE_COLL_ALLREDUCE=RING" + job),
        AllOf(HasSubstr(
                  "rank 0: allreduce of 0 bytes on 3 ranks, 1 nodes: ring, from METHANE_COLL_ALLREDUCE\n"),
              HasSubstr("not ring, from METHANE_COLL_ALLREDUCE: it needs a commutative op"),
              testing::Not(HasSubstr("rank 1: allreduce"))));
}

TEST(CollectiveSettings, ATuningFileIsFollowedOrItsFaultIsNamed) {
    const std::string with_rule = R"(export METHANE_TUNING_FILE=$SCRATCH/t.json
        printf '{"version": 1, "rules": [\n{"collective": "allreduce", "algorithm": "%s"}]}' >$METHANE_TUNING_FILE )";
    EXPECT_THAT(report_of(with_rule + "tree:radix=3;" + job), HasSubstr("tree:radix=3, from line 2 of "));
    expect_failure(with_rule + "bush;" + job, "t.json, line 2: allreduce has no algorithm named \"bush\"");
}

TEST(CollectiveSettings, APluginIsLoadedByPath) {
    EXPECT_THAT(report_of("METHANE_COLL_PLUGINS=test/unit/.libs/collective_plugin.so "
                          "METHANE_COLL_ALLREDUCE=there_and_back" +
                          job),
                HasSubstr("there_and_back, from METHANE_COLL_ALLREDUCE\n"));
    expect_failure("METHANE_COLL_PLUGINS=./missing.so" + job, "missing.so: cannot open shared object file");
}

}  // namespace
}  // namespace methane::test
