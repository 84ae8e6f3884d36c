// Whole runs of methane-tune.
#include <gmock/gmock.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

// In $SCRATCH, where the default output files already exist.
Outcome run_with_old_files(const std::string& script) {
    return run_shell(R"(
        PATH=$PWD:$PATH build=$PWD
        cd "$SCRATCH" && echo old rules >methane-tuning.json && echo old report >methane-tuning.html
        tune() { mpiexec -n 2 methane-tune --no-progress --collectives bcast --sizes 8 "$@"; }
        )" + script);
}

TEST(Tune, ItsFileReplacesASlowDefault) {
    const Outcome outcome = run_with_old_files(R"(
        set -e
        export METHANE_COLL_PLUGINS=$build/.libs/slow_plugin.so METHANE_TUNING_FILE=methane-tuning.json
        explain() { methane-info --explain bcast --ranks 2 | grep -E '^bcast|from'; }
        METHANE_TUNING_FILE= explain >before
        METHANE_COLL_BCAST=dawdle tune --seconds 20 >printed
        explain >after
        METHANE_VERBOSE=1 mpiexec -n 2 "$build/test/unit/tools/run_stages" 8 2>&1 |
            grep 'bcast stage of 8 bytes .*, from line 4 of methane-tuning.json' >/dev/null
        cat before
        grep -c dawdle after || true
        sed 1d after
        grep -c '^bcast .* dawdle .*x$' printed
        grep -c '<svg' methane-tuning.html
        ls)");
    EXPECT_EQ(outcome.errors, "");
    EXPECT_EQ(outcome.output,
              "bcast of 8 bytes on 2 ranks, 1 node: dawdle\n"
              "  from   a rule of the slow module\n"
              "0\n"
              "  from   line 4 of methane-tuning.json (2 ranks, 1 nodes, up to 32 bytes, shared_memory, "
              "commutative, "
              "predefined_op, blocking)\n"
              "1\n1\nafter\nbefore\nmethane-tuning.html\nmethane-tuning.json\nprinted\n");
}

TEST(Tune, TimesEveryCollectiveAcrossNodes) {
    const Outcome outcome = run_with_old_files(R"(
        set -e
        METHANE_NODES=2 mpiexec -n 3 methane-tune --no-progress --sizes 96 --seconds 4 --output new.json | sed -n 1p
        METHANE_TUNING_FILE=new.json methane-info --explain bcast --ranks 3 >/dev/null
        grep -q '<section id="barrier">' new.html)");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.output, "Timing 13 cases with 3 ranks on 2 nodes, for up to 4 s.\n");
}

TEST(Tune, ARunThatIsKilledLeavesTheOldFiles) {
    const Outcome outcome = run_with_old_files(R"(
        exec 3< <(exec mpiexec -n 2 methane-tune --no-progress)
        job=$!
        read -r word rest <&3 && kill $job
        wait $job || echo "killed while $word"
        cat *)");
    EXPECT_EQ(outcome.output, "killed while Timing\nold report\nold rules\n");
}

TEST(Tune, AReportThatCannotBeWrittenAtTheEndLeavesTheOldRules) {
    const Outcome outcome = run_with_old_files(R"(
        mkdir gone
        METHANE_COLL_PLUGINS=$build/.libs/slow_plugin.so tune --report gone/report.html |
            { read -r && rmdir gone && cat; }
        echo "${PIPESTATUS[0]}"
        cat *)");
    EXPECT_THAT(outcome.errors, HasSubstr("cannot write gone/report.html: No such file or directory\n"));
    EXPECT_EQ(outcome.output, "1\nold report\nold rules\n");
}

TEST(Tune, RefusesBadRequestsBeforeTimingAnything) {
    const std::pair<std::string, std::string> cases[] = {
        {"tune --output missing/rules.json", "cannot write missing/rules.json: No such file or directory"},
        {"tune --report .", "cannot write .: it is not a regular file"},
        {"tune --report ./methane-tuning.json", "the tuning file and the report cannot both be"},
        {"tune --collectives gatherv", "--collectives: gatherv cannot be tuned"},
        {"tune --sizes 8,big", "--sizes: \"big\" is not a whole number from 1 to 268435456"},
        {"tune --sizes ,", "--sizes: the list is empty"},
        {"tune --sizes 256M --collectives alltoall", "on 2 ranks each of these sizes needs a buffer above"},
        {"tune rules.json", "rules.json is not an option"},
        {"methane-tune", "one rank has nothing to tune"},
    };
    for (const auto& [command, complaint] : cases) {
        const Outcome outcome = run_with_old_files(command + "; echo $?; cat *");
        EXPECT_EQ(outcome.output, "1\nold report\nold rules\n") << command;
        EXPECT_THAT(outcome.errors, testing::StartsWith("methane-tune: " + complaint));
        EXPECT_EQ(outcome.errors.rfind("methane-tune: "), 0) << "Only one rank should speak.";
    }
}

TEST(Tune, DrawsAProgressBarOnTheTerminal) {
    const Outcome outcome = run_with_old_files(R"(
        script -qec 'mpiexec -n 2 methane-tune --collectives bcast --sizes 8,64 --seconds 20 >printed' /dev/null
        grep -c '%' printed)");
    EXPECT_THAT(outcome.output,
                testing::MatchesRegex(".\\[ {30}\\]   0% bcast 8.*\\[#{15}.*% bcast 64.*K0\n"));
}

}  // namespace
}  // namespace methane::test
