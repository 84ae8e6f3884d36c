// Starting and ending jobs, with the real mpiexec.
#include <gmock/gmock.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Outcome run(const std::string& script) {
    return run_shell(R"sh(
        mock=$PWD/test/unit/tools/mock_rank
        await_lines() { until [ -e "$2" ] && [ "$(wc -l <"$2")" -ge "$1" ]; do sleep 0.01; done; }
        state_of() { cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null || echo Z; }
        await_state() {
            for id in $(cat "$2"); do until [ "$(state_of $id)" = "$1" ]; do sleep 0.01; done; done
        }
        ulimit -c 0
    )sh" + script);
}

// And without the advice that follows it.
std::string without_host(std::string text) {
    const std::size_t start = text.find(" (on ");
    return start == std::string::npos ? text : text.erase(start, text.find('\n', start) - start);
}

void expect_end(const std::string& script, int status, const std::string& message) {
    const Outcome job = run(script);
    EXPECT_EQ(job.status, status) << script;
    EXPECT_EQ(without_host(job.errors), "mpiexec: " + message + "\n") << script;
}

TEST(Start, NumbersRanksAcrossPrograms) {
    const Outcome job = run("./mpiexec -n 2 $mock who finalize : -np 1 $mock who finalize");
    EXPECT_EQ(job.status, 0);
    EXPECT_THAT(job.sorted_lines(),
                ElementsAre("rank 0 of 3, application 0, node 0", "rank 1 of 3, application 0, node 0",
                            "rank 2 of 3, application 1, node 0"));
}

TEST(Start, RanksExchangeLongBinaryValues) {
    EXPECT_EQ(run("./mpiexec -n 5 $mock exchange finalize | uniq -c | xargs").output, "5 5 intact\n");
}

TEST(Start, TheSameRanksRunUnderHydra) {
    if (run("command -v mpiexec.hydra").status != 0)
        GTEST_SKIP() << "Hydra (Debian's mpich) is not installed";
    const std::string hydra =
        "mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -n 3 $mock ";
    EXPECT_EQ(run(hydra + "exchange finalize").output, "3 intact\n3 intact\n3 intact\n");
    EXPECT_EQ(run(hydra + "warn=careful finalize").errors, "methane: careful\n");
    const Outcome aborted = run(hydra + "fence 1:abort=7 pause");
    EXPECT_EQ(aborted.status, 7);
    EXPECT_THAT(aborted.errors, HasSubstr("methane: rank 1: something went wrong\n"));
}

TEST(Start, AProgramAloneIsAJobOfOne) {
    EXPECT_EQ(run("$mock who exchange finalize").output, "rank 0 of 1, application 0, node 0\n1 intact\n");
    const Outcome aborted = run("$mock abort=7");
    EXPECT_EQ(aborted.status, 7);
    EXPECT_EQ(aborted.errors, "methane: rank 0: something went wrong\n");
}

TEST(Start, ARanksChildIsAJobOfOne) {
    const Outcome job = run(R"(./mpiexec -n 2 $mock "1:system=$mock who finalize" fence finalize)");
    EXPECT_EQ(job.status, 0);
    EXPECT_EQ(job.output, "rank 0 of 1, application 0, node 0\n");
}

TEST(Start, RanksJoinFromBehindAWrapper) {
    EXPECT_EQ(run(R"(./mpiexec -n 2 sh -c "exec 3>/dev/null 4>&3; $mock exchange finalize; true")").output,
              "2 intact\n2 intact\n");
}

TEST(Start, AScriptRunsProgramsOneAfterTheOther) {
    EXPECT_EQ(run(R"(./mpiexec -n 2 sh -c "$mock fence finalize; $mock exchange finalize")").output,
              "2 intact\n2 intact\n");
    expect_end(R"(./mpiexec sh -c "$mock exit=1; $mock finalize 2>/dev/null")", 1,
               "rank 0 sent mpiexec a request that it cannot serve: a second program called MPI_Init before "
               "the first called MPI_Finalize");
}

TEST(Start, SetsTheEnvironment) {
    const Outcome job = run(R"(show='echo $PMI_RANK $A,$B,$C,$D'
        A=outer C=passed ./mpiexec -env A 'one two' -x C -x D=4 sh -c "$show" : -genv A all --env=B=2 sh -c "$show")");
    EXPECT_THAT(job.sorted_lines(), ElementsAre("0 one two,,passed,4", "1 all,2,passed,4"));
}

TEST(Start, KeepsArgumentsIntact) {
    EXPECT_EQ(run(R"(./mpiexec -n 1 -- printf '<%s>' 'a b' '' -n '"')").output, R"(<a b><><-n><">)");
}

TEST(Start, FindsProgramsHereAndInTheWorkingDirectory) {
    const Outcome job = run(R"sh(mpiexec=$PWD/mpiexec; cd "$SCRATCH"; mkdir there
        echo 'echo near in $(basename "$(pwd -P)")' >near; echo 'echo far' >there/far; chmod +x near there/far
        $mpiexec -wdir there ./near : -wdir there ./far : near)sh");
    EXPECT_THAT(job.sorted_lines(), ElementsAre("far", "near in scratch", "near in there"));
}

TEST(Start, AProgramFindsItselfByItsNameFromAnotherDirectory) {
    const Outcome job = run(R"sh(mpiexec=$PWD/mpiexec; cd "$SCRATCH"; mkdir there bin; ln -s /bin/sh bin/shell
        $mpiexec -wdir there bin/shell -c 'test -x $0' : -path bin shell -c 'test -x $0')sh");
    EXPECT_EQ(job.status, 0) << job.errors;
}

TEST(Start, RaisesOnlyItsOwnDescriptorLimit) {
    EXPECT_EQ(run("ulimit -Sn 64; ./mpiexec -n 100 sh -c 'ulimit -n' | uniq -c | xargs").output, "100 64\n");
    expect_end("ulimit -n 64; ./mpiexec -n 100 true", 1,
               "100 ranks need 532 open files, but the hard limit (ulimit -Hn) is 64; raise it, or start "
               "fewer ranks");
}

TEST(Start, RanksGetTheCallersSignalState) {
    const Outcome job = run(R"(trap '' HUP; show="grep ^Sig[BI] /proc/self/status"
        diff <($show) <(./mpiexec $show) && ./mpiexec $show | wc -l)");
    EXPECT_EQ(job.output, "2\n");
}

TEST(Start, SleepsThroughATimeLimitOfWeeks) {
    const Outcome job = run(R"(./mpiexec -timeout 2592000 sh -c '
        until [ $(cut -d " " -f 3 /proc/$PPID/stat) = S ]; do sleep 0.01; done; echo asleep')");
    EXPECT_EQ(job.output, "asleep\n");
}

TEST(BadInput, OptionsAreNamed) {
    expect_end("./mpiexec", 1, "no program is given; see mpiexec --help");
    expect_end("./mpiexec true :", 1, "no program is given after \":\"; see mpiexec --help");
    expect_end("./mpiexec --fast true", 1, "--fast is not an option; see mpiexec --help");
    expect_end("./mpiexec -n", 1, "-n needs a number of ranks");
    expect_end("./mpiexec -env A", 1, "-env needs a name and a value");
    expect_end("./mpiexec -x -n 2 true", 1, "-x needs a variable's name, not \"-n\"");
    expect_end("./mpiexec -l=1 true", 1, "-l takes no value");
    expect_end("./mpiexec -n 40000 true : -n 40000 true", 1, "a job on one machine has at most 65536 ranks");
    for (const std::string count : {"0", "-2", "two", "2x", "99999999999", ""})
        expect_end("./mpiexec -np '" + count + "' true", 1,
                   "-np cannot be \"" + count + "\"; it takes a number of ranks from 1 to 16777216");
    EXPECT_THAT(run("./mpiexec -bind-to cor true").errors,
                HasSubstr("\"cor\"; it takes one of auto, none, "));
    EXPECT_THAT(run("./mpiexec --help").output, HasSubstr("-bind-to"));
    EXPECT_THAT(run("./mpiexec --version").output, HasSubstr("Methane"));
}

TEST(BadInput, SettingsAreReportedOnce) {
    expect_end("METHANE_SHM=of ./mpiexec -n 3 true", 1, "METHANE_SHM cannot be \"of\"; it takes on or off");
    const Outcome job = run("METHANE_SMH=off ./mpiexec -n 2 true : -env METHANE_NODE 2 true");
    EXPECT_EQ(job.status, 0);
    EXPECT_THAT(job.errors, testing::MatchesRegex("mpiexec: METHANE_SMH is not a setting[^\n]*\n"
                                                  "mpiexec: METHANE_NODE is not a setting[^\n]*\n"));
    expect_end("./mpiexec -n 3 $mock warn=careful finalize", 0, "careful");
}

TEST(BadInput, AProgramThatCannotRunNamesItsRank) {
    expect_end("./mpiexec -n 2 $mock pause : ./absent", 127,
               "rank 2 did not start: cannot run ./absent: No such file or directory");
    expect_end("./mpiexec ./Makefile", 126, "rank 0 did not start: cannot run ./Makefile: Permission denied");
    expect_end("./mpiexec -wdir absent true", 1,
               "rank 0 did not start: cannot change to absent: No such file or directory");
    expect_end(
        R"(echo '#!/absent' >"$SCRATCH/bad"; chmod +x "$SCRATCH/bad"; PATH=$SCRATCH ./mpiexec $mock pause : bad)",
        127, "rank 1 did not start: cannot run bad: No such file or directory");
}

TEST(BadInput, AGarbledRequestEndsTheJob) {
    expect_end("./mpiexec bash -c 'echo cmd=dance >&$PMI_FD; sleep 60'", 1,
               "rank 0 sent mpiexec a request that it cannot serve: the command \"dance\" is not supported");
}

TEST(Failure, ADeadRankEndsTheJob) {
    const std::string job = "./mpiexec -n 3 $mock fence ";
    expect_end(job + "1:exit=3 pause", 3, "rank 1 exited with code 3");
    expect_end(job + "1:raise=9 pause", 137, "rank 1 was killed by SIGKILL (Killed)");
    expect_end(job + "2:exit=0 pause", 1, "rank 2 exited without calling MPI_Finalize");
}

TEST(Failure, ARankThatOthersWaitForEndsTheJob) {
    expect_end("./mpiexec $mock fence : true", 1,
               "rank 1 exited without calling MPI_Init, where other ranks wait for it");
    expect_end("./mpiexec -n 2 $mock 0:fence finalize", 1, "rank 1 has exited, but other ranks wait for it");
}

TEST(Failure, AnAbortGivesItsCodeAndItsReasonOnce) {
    expect_end("./mpiexec -n 3 $mock 1:abort=7 pause", 7, "rank 1 ended the job: something went wrong");
    expect_end("./mpiexec $mock abort=256", 1, "rank 0 ended the job: something went wrong");
    EXPECT_THAT(run("./mpiexec -n 4 $mock fence abort=7").errors,
                testing::MatchesRegex("mpiexec: rank [0-3] ended the job: something went wrong\n"));
}

TEST(Failure, WhatRanksPrintedSurvivesAndComesFirst) {
    EXPECT_EQ(without_host(run("./mpiexec -n 2 $mock say=before fence 1:raise=11 pause 2>&1").output),
              "before\nbefore\nmpiexec: rank 1 was killed by SIGSEGV (Segmentation fault)\n");
}

TEST(Failure, OthersMayFinishAfterAFinalizedRankFails) {
    const Outcome job = run("./mpiexec -n 2 $mock fence finalize 1:exit=4 'system=sleep 0.2' say=results");
    EXPECT_EQ(job.status, 4);
    EXPECT_EQ(job.output, "results\n");
    EXPECT_EQ(without_host(job.errors), "mpiexec: rank 1 exited with code 4\n");
}

TEST(Failure, RanksThatIgnoreSigtermAndTheirChildrenAreKilled) {
    expect_end(R"(export -f await_lines; export ids=$SCRATCH/ids
        ./mpiexec sh -c 'trap "" TERM; sleep 60 & echo $! >$ids; wait' : bash -c 'await_lines 1 $ids; exit 5'
        status=$?; await_state Z $ids; exit $status)",
               5, "rank 1 exited with code 5");
}

TEST(Signals, NothingOutlivesAKilledMpiexec) {
    const Outcome job = run(R"(ids=$SCRATCH/ids
        ./mpiexec -n 2 sh -c 'sleep 60 & echo $!; echo $$; wait' >$ids &
        await_lines 4 $ids; kill -KILL $!; await_state Z $ids; echo gone)");
    EXPECT_EQ(job.output, "gone\n");
}

TEST(Signals, ArePassedOn) {
    const Outcome job = run(R"(log=$SCRATCH/log
        ./mpiexec -n 2 sh -c 'trap "echo usr1" USR1; trap "echo term; exit" TERM; trap "exit 0" EXIT; echo ready
                              while :; do sleep 0.01; done' >$log 2>/dev/null &
        await_lines 2 $log; kill -USR1 $!; await_lines 4 $log; kill -TERM $!; wait $!; echo $? $(cat $log))");
    EXPECT_EQ(job.output, "0 ready ready usr1 usr1 term term\n");
}

TEST(Signals, AnInterruptEndsTheJob) {
    expect_end(R"(env --default-signal ./mpiexec $mock say=ready pause >$SCRATCH/log &
                  await_lines 1 $SCRATCH/log; kill -INT $!; wait $!)",
               130, "rank 0 was killed by SIGINT (Interrupt), which mpiexec received and passed on");
}

TEST(Signals, ASecondRequestEndsRanksThatIgnoreTheFirst) {
    expect_end(R"(./mpiexec sh -c 'trap "" TERM; echo ready; sleep 60' >$SCRATCH/log &
                  await_lines 1 $SCRATCH/log; while kill $! 2>/dev/null; do sleep 0.1; done; wait $!)",
               143, "rank 0 was killed, since it outlived a repeated SIGTERM (Terminated)");
}

TEST(Signals, StopAndContinueReachTheRanks) {
    const Outcome job = run(R"(ids=$SCRATCH/ids
        ./mpiexec -n 2 sh -c 'echo $$; exec sleep 60' >$ids &
        await_lines 2 $ids; echo $! >>$ids
        kill -TSTP $!; await_state T $ids; kill -CONT $!; await_state S $ids; kill $!; wait $!; echo $?)");
    EXPECT_EQ(job.output, "143\n");
}

}  // namespace
}  // namespace methane::test
