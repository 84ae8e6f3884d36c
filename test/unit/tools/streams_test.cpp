// The ranks' standard input and output, with the real mpiexec.
#include <gmock/gmock.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;

TEST(Output, LinesWrittenInPiecesStayWhole) {
    const Outcome job = run_shell(R"(./mpiexec -n 3 sh -c 'for pause in 0 0.01 0.1; do
        printf "a$PMI_RANK"; sleep $pause; printf "b$PMI_RANK\n"; done' | sort | uniq -c | xargs)");
    EXPECT_EQ(job.output, "3 a0b0 3 a1b1 3 a2b2\n");
}

TEST(Output, LinesLongerThanAnyBufferStayWhole) {
    const Outcome job = run_shell(R"(./mpiexec -n 3 sh -c 'for line in 1 2; do
        head -c 1000000 /dev/zero | tr "\0" $PMI_RANK; echo; done' >$SCRATCH/lines
        wc -c <$SCRATCH/lines; tr -s 012 <$SCRATCH/lines | sort | xargs)");
    EXPECT_EQ(job.output, "6000006\n0 0 1 1 2 2\n");
}

TEST(Output, ManyLinesArriveInEachRanksOrder) {
    const Outcome job = run_shell(
        R"(./mpiexec -l -n 4 seq 100000 | awk '$2 == ++seen[$1] { good++ } END { print NR, good }')");
    EXPECT_EQ(job.output, "400000 400000\n");
}

TEST(Output, StreamsStaySeparateAndLabelled) {
    const Outcome job = run_shell("./mpiexec -l true : sh -c 'echo out; echo; echo err >&2; printf last'");
    EXPECT_EQ(job.output, "[1] out\n[1] \n[1] last");
    EXPECT_EQ(job.errors, "[1] err\n");
}

TEST(Output, UnfinishedLastLinesDoNotMerge) {
    EXPECT_EQ(run_shell("./mpiexec -n 2 printf x").output, "x\nx");
}

TEST(Output, APromptAppearsBeforeItsAnswer) {
    const Outcome job = run_shell(R"(mkfifo $SCRATCH/answer
        ./mpiexec sh -c 'printf "name? "; read name; echo "hello $name"' <$SCRATCH/answer |
            { exec 3>$SCRATCH/answer; read -N 6 prompt; echo "<$prompt>"; echo you >&3; cat; })");
    EXPECT_EQ(job.output, "<name? >\nhello you\n");
}

TEST(Output, AnUnfinishedLineDoesNotHoldOthersForEver) {
    const Outcome job = run_shell(R"sh(export log=$SCRATCH/log
        ./mpiexec sh -c 'printf waiting; until grep -q other $log; do sleep 0.05; done; echo done' \
            : sh -c 'until [ -s $log ]; do sleep 0.01; done; echo other' >$log; cat $log)sh");
    EXPECT_EQ(job.output, "waiting\nother\ndone\n");
}

TEST(Output, AClosedPipeEndsTheWriters) {
    EXPECT_EQ(run_shell("./mpiexec -n 2 yes | head -1; echo ${PIPESTATUS[0]}").output, "y\n141\n");
    EXPECT_EQ(run_shell("./mpiexec -n 2 echo unseen >&- <&- 2>&-").status, 0);
}

TEST(Output, AFullDiskIsAFailure) {
    const Outcome job = run_shell("./mpiexec echo lost >/dev/full");
    EXPECT_EQ(job.status, 1);
    EXPECT_EQ(job.errors, "mpiexec: cannot write the job's output: No space left on device\n");
}

TEST(Output, AStuckReaderCostsNoMemoryAndBlocksNoSignal) {
    const Outcome job = run_shell(R"(mkfifo $SCRATCH/stuck; exec 3<>$SCRATCH/stuck
        ./mpiexec -n 2 yes >&3 & sleep 0.3
        awk '/VmHWM/ { print ($2 < 65536 ? "small" : $2) }' /proc/$!/status; kill $!; wait $!; echo $?)");
    EXPECT_EQ(job.output, "small\n143\n");
}

TEST(Output, AJobWhoseOutputWasCutShortIsNoSuccess) {
    const Outcome job = run_shell(R"(mkfifo $SCRATCH/stuck; exec 3<>$SCRATCH/stuck
        ./mpiexec sh -c 'trap "" TERM; seq 20000; touch $SCRATCH/written' >&3 &
        until [ -e $SCRATCH/written ]; do sleep 0.02; done; kill $!; wait $!; echo $?)");
    EXPECT_EQ(job.output, "143\n");
}

TEST(Output, AProcessLeftBehindDoesNotHoldTheJob) {
    const Outcome job =
        run_shell(R"sh(id=$(./mpiexec sh -c 'sleep 60 & echo $!'); echo $?; kill $id; echo $?)sh");
    EXPECT_EQ(job.output, "0\n0\n");
}

TEST(Input, AllOfItGoesToRankZero) {
    EXPECT_THAT(run_shell("head -c 50000000 /dev/zero | ./mpiexec -l -n 3 wc -c").sorted_lines(),
                ElementsAre("[0] 50000000", "[1] 0", "[2] 0"));
}

TEST(Input, UnreadInputDoesNotHoldTheJob) {
    EXPECT_EQ(run_shell("yes | ./mpiexec -n 2 echo done").output, "done\ndone\n");
}

// `script` supplies the terminal.
TEST(Input, ATerminalIsRelayed) {
    const Outcome job = run_shell(R"(printf 'one\ntwo\n\004' |
        script -qec './mpiexec -l -n 2 wc -l >$SCRATCH/log' /dev/null >/dev/null; cat $SCRATCH/log)");
    EXPECT_THAT(job.sorted_lines(), ElementsAre("[0] 2", "[1] 0"));
}

TEST(Input, ABackgroundJobLeavesTheTerminalAlone) {
    const Outcome job = run_shell(R"(echo 'set -m; ./mpiexec sleep 0.2 & wait $!; status=$?
        read line; echo $status $line >$SCRATCH/log' >$SCRATCH/session
        echo typed | script -qec 'bash $SCRATCH/session' /dev/null >/dev/null; cat $SCRATCH/log)");
    EXPECT_EQ(job.output, "0 typed\n");
}

}  // namespace
}  // namespace methane::test
