#include <gmock/gmock.h>

#include <sstream>

#include "coll/selection/catalog.hpp"
#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string output_of(const std::string& script) {
    const Outcome outcome = run_shell("set -e -o pipefail\n" + script);
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.errors;
    return outcome.output;
}

// Prints a Python expression, in which `info` is what the command wrote.
std::string json_query(const std::string& command, const std::string& expression) {
    return output_of(command + " --json | python3 -c 'import json, sys; info = json.load(sys.stdin); print(" +
                     expression + ")'");
}

TEST(Info, TheReferencePagesAreUpToDate) {
    for (const std::string page : {"algorithms", "settings"}) {
        const Outcome difference = run_shell(
            fmt::format("./methane-info --markdown {0} | diff \"${{srcdir:-..}}/docs/{0}.md\" -", page));
        EXPECT_EQ(difference.status, 0) << "Run maint/update-docs.\n"
                                        << difference.output << difference.errors;
    }
}

TEST(Info, ListsEveryAlgorithmOfEveryCollective) {
    std::string expected;
    for (const coll::Collective collective : coll::all_collectives()) {
        for (const coll::Algorithm* row : algorithms_of(collective))
            expected += fmt::format("{} {}\n", name_of(collective), row->name);
    }
    EXPECT_EQ(
        json_query("./methane-info",
                   R"("\n".join(c + " " + a["name"] for c, all in info["algorithms"].items() for a in all))"),
        expected);
}

TEST(Info, ShowsTheValuesInForce) {
    EXPECT_THAT(output_of("METHANE_SHM=off ./methane-info methane_shm | tr -s ' '"),
                StartsWith("Settings\n METHANE_SHM off (default: on)\n"));
    EXPECT_EQ(json_query("METHANE_VCIS=2 ./methane-info VCIS",
                         R"([(s["value"], s["default"]) for s in info["settings"]])"),
              "[('2', '4')]\n");
}

TEST(Info, EachWordNarrowsTheList) {
    EXPECT_EQ(output_of("./methane-info reduce | grep '^[A-Z]'"), "Settings\nAlgorithms of reduce\n");
    EXPECT_EQ(output_of("./methane-info MPI_Allreduce multi_leader | tr -s ' ' | sed 2d"),
              "Algorithms of allreduce\n"
              " parameters: segment=1M, ways=4\n"
              " stages: reduce_scatter, allreduce, allgatherv\n"
              " needs: several nodes, one of them with several ranks; the same number of ranks on each node; "
              "a commutative op, or consecutive ranks on each node\n");
}

TEST(Info, ExplainsEachStage) {
    EXPECT_EQ(
        output_of("METHANE_COLL_ALLREDUCE='node_leaders(linear,ring,binomial)' ./methane-info "
                  "--explain allreduce --ranks 4096 --nodes 32 --bytes 1M | grep -E 'ranks, [0-9]|^ +from '"),
        "allreduce of 1048576 bytes on 4096 ranks, 32 nodes: node_leaders(linear,ring,binomial)\n"
        "  from   METHANE_COLL_ALLREDUCE\n"
        "  Stage 1, within a node: reduce of 262144 bytes on 128 ranks, 1 node: linear\n"
        "    from   the parentheses\n"
        "  Stage 2, between nodes: allreduce of 262144 bytes on 32 ranks, 32 nodes: ring\n"
        "    from   the parentheses\n"
        "  Stage 3, within a node: bcast of 262144 bytes on 128 ranks, 1 node: binomial\n"
        "    from   the parentheses\n");
}

TEST(Info, SaysWhyAForcedAlgorithmIsPassedOver) {
    const std::string command =
        "METHANE_COLL_ALLREDUCE=node_leaders ./methane-info --explain allreduce "
        "--ranks 8 --nodes 2 --noncommutative";
    EXPECT_EQ(json_query(command, R"(info["algorithm"], len(info["stages"]))"), "node_leaders 3\n");
    EXPECT_EQ(
        json_query(command + " --cyclic", R"(info["passed_over"][0])"),
        "node_leaders, from METHANE_COLL_ALLREDUCE: it needs a commutative op, or consecutive ranks on each "
        "node\n");
}

TEST(Info, TheStagesItForeseesAreThoseOfARealJob) {
    for (const std::string job : {"METHANE_NODES=2 ./mpiexec -n 6 test/unit/tools/run_stages 300000",
                                  "METHANE_NODES=2 ./mpiexec -n 5 test/unit/tools/run_stages 4800"}) {
        const Outcome outcome = run_shell("METHANE_VERBOSE=1 " + job);
        ASSERT_EQ(outcome.status, 0) << outcome.errors;
        std::istringstream lines(outcome.errors);
        std::string reported;
        int foreseen = 0;
        for (std::string line; getline(lines, line);) {
            if (line.starts_with("running ")) reported.clear();
            if (line.starts_with("foreseen:")) {
                EXPECT_THAT(reported, HasSubstr(line.substr(line.find(':')))) << job;
                ++foreseen;
            } else {
                reported += line + '\n';
            }
        }
        EXPECT_GT(foreseen, 50);
    }
}

TEST(Info, NamesTheLineOfABrokenTuningFile) {
    const Outcome outcome = run_shell(R"(
        printf '{"version": 1,\n"rules": [\n{"collective": "bcast", "algorithm": "rong"}]}' >$SCRATCH/tuned.json
        METHANE_TUNING_FILE=$SCRATCH/tuned.json ./methane-info --explain bcast --ranks 4)");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors,
                HasSubstr("tuned.json, line 3: bcast has no algorithm named \"rong\"; it has "));
}

TEST(Info, ReadsWholeNumbersInAnyFormButNoOthers) {
    const auto explain = [](const std::string& version, const std::string& conditions) {
        const Outcome outcome = run_shell(fmt::format(R"(
            cd $SCRATCH
            echo '{{"version": {}, "rules": [{{"collective": "bcast", "algorithm": "chain", {}}}]}}' >file
            METHANE_TUNING_FILE=file $OLDPWD/methane-info --explain bcast --ranks 4 --bytes 4K)",
                                                      version, conditions));
        return outcome.output + outcome.errors;
    };
    EXPECT_THAT(explain("1", R"("bytes": [4096.0, 1e6])"),
                HasSubstr("line 1 of file (4096 to 1000000 bytes)"));
    EXPECT_THAT(explain("1", R"("bytes": [0.5, 1e6])"), HasSubstr("two whole numbers"));
    EXPECT_THAT(explain("1", R"("bytes": [0, 1e30])"), HasSubstr("two whole numbers"));
    EXPECT_THAT(explain("1", R"("bytes": [0, 8], "bytes": [9, 16])"), HasSubstr("\"bytes\" appears twice"));
    EXPECT_THAT(explain("\"1\"", R"("ranks": [4, 4])"), HasSubstr("takes a number without quotes"));
}

TEST(Info, RefusesBadArguments) {
    const std::pair<std::string, std::string> cases[] = {
        {"--jsno", "--jsno is not an option; --help lists them"},
        {"-x", "-x is not an option"},
        {"--json=1", "--json takes no value"},
        {"--explain", "--explain needs a value, COLLECTIVE"},
        {"--explain alreduce", "--explain: \"alreduce\" is not a collective; those are barrier, bcast,"},
        {"--explain bcast", "--explain needs --ranks N"},
        {"--explain bcast --ranks 0", "--ranks: \"0\" is not a whole number from 1 to 16777216"},
        {"--explain bcast --ranks 2 --nodes 3", "2 ranks cannot fill 3 nodes"},
        {"--explain bcast --ranks 2 --bytes 1.5M", "--bytes: \"1.5M\" is not a whole number"},
        {"--ranks 2", "the options that describe a call need --explain"},
        {"bcast zebra", "nothing matches \"zebra\" and the words before it"},
        {">/dev/full", "cannot write the output: No space left on device"},
    };
    for (const auto& [arguments, complaint] : cases) {
        const Outcome outcome = run_shell("./methane-info " + arguments);
        EXPECT_EQ(outcome.status, 1) << arguments;
        EXPECT_EQ(outcome.output, "");
        EXPECT_THAT(outcome.errors, StartsWith("methane-info: " + complaint));
    }
}

TEST(Info, HelpsEvenWhenASettingIsWrong) {
    EXPECT_THAT(output_of("METHANE_SHM=maybe ./methane-info -h"),
                AllOf(StartsWith("Usage: methane-info"), HasSubstr("--explain COLLECTIVE")));
}

}  // namespace
}  // namespace methane::test
