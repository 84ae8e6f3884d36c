// Jobs under real launchers, on hosts made of namespaces (hosts.sh) and in a throw-away Slurm (slurm.sh).
// $OPEN_MPI_MPIEXEC names Open MPI's launcher, and $HYDRA another Hydra than the one in PATH.
// CLUSTER_MATRIX=full runs every launcher with every netmod, and more programs under each.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "config.h"
#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string preamble = R"sh(
    scripts=$(realpath "$(sed -n 's/^srcdir = //p' Makefile)")/test/cluster
    export probe=$PWD/test/cluster/probe heat=$PWD/test/cluster/heat mock=$PWD/test/unit/tools/mock_rank
    hosts=$scripts/hosts.sh slurm=$scripts/slurm.sh
    up() {
        export HOSTS_DIR=$SCRATCH/hosts UCX_NET_DEVICES=eth0 FI_TCP_IFACE=eth0
        export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$hosts
        trap '$hosts down' EXIT
        $hosts up 4
    }
    on() { $hosts exec "$@"; }
    # Each of these takes a number of ranks, which it deals out to the four hosts in turn.
    methane() { on host1 ./mpiexec -hosts host1,host2,host3,host4 -n "$@"; }
    hydra() { on host1 ${HYDRA:-mpiexec.hydra} -hosts host1,host2,host3,host4 -n "$@"; }
    open_mpi() {  # it leaves the script's process group, and so needs a time limit of its own
        on host1 timeout -s KILL 35 $OPEN_MPI_MPIEXEC --allow-run-as-root --bind-to none \
            --prtemca plm_ssh_agent $hosts \
            --host host1:2,host2:2,host3:2,host4:2 --map-by node -x UCX_TLS -x UCX_NET_DEVICES -x FI_PROVIDER \
            -x FI_TCP_IFACE -x METHANE_NETMOD -x METHANE_LINK_TIMEOUT -n "$@"
    }
    # And these to two of Slurm's nodes.
    pmi2() { $slurm srun --mpi=pmi2 -N 2 -m cyclic -n "$@"; }
    pmix() { $slurm srun --mpi=pmix -N 2 -m cyclic -n "$@"; }
    # Runs a command as Python's subprocess does, with every other descriptor closed.
    closing='import subprocess, sys; sys.exit(subprocess.run(sys.argv[1:]).returncode)'
)sh";

Outcome run(const std::string& script) { return run_shell(preamble + script); }

bool is_full_matrix() { return std::getenv("CLUSTER_MATRIX") != nullptr; }
bool is_slurm(const std::string& launcher) { return launcher.starts_with("pmi"); }

// Why the launcher cannot be tested here, or nothing.
std::string obstacle_to(const std::string& launcher) {
    std::string script = is_slurm(launcher) ? R"sh(
        [ "$(id -u)" = 0 ] || echo Slurm needs root
        PATH=$PATH:/usr/sbin type slurmctld slurmd srun munged >/dev/null || echo Slurm is not installed)sh"
                         : launcher == "open_mpi"
                             ? R"([ -x "$OPEN_MPI_MPIEXEC" ] || echo OPEN_MPI_MPIEXEC is not set)"
                             : "type mpiexec.hydra >/dev/null || echo Hydra is not installed";
    if (launcher == "open_mpi" || launcher == "pmix")
        script += "\n[ -e .libs/pmi_pmix.so ] || echo PMIx is not built";
    return run(script + "\nunshare --map-root-user --net true || echo namespaces are forbidden").output;
}

struct Site {
    std::string launcher, netmod;
};

void PrintTo(const Site& site, std::ostream* text) { *text << site.launcher << "_" << site.netmod; }

class AtSite : public testing::TestWithParam<Site> {
protected:
    void SetUp() override {
        if (const std::string obstacle = obstacle_to(launcher()); !obstacle.empty()) GTEST_SKIP() << obstacle;
        if (std::string(METHANE_NETMODS).find(GetParam().netmod) == std::string::npos)
            GTEST_SKIP() << "the netmod is not built";
    }

    static const std::string& launcher() { return GetParam().launcher; }

    // In the script, `launch N` starts N ranks.
    static Outcome run_there(const std::string& script) {
        return run(
            fmt::format("export METHANE_NETMOD={} METHANE_LINK_TIMEOUT=3; launch() {{ {} \"$@\"; }}\n{}{}",
                        GetParam().netmod, launcher(), is_slurm(launcher()) ? "" : "up\n", script));
    }
};

class UnderLauncher : public AtSite {};

class OnFourHosts : public AtSite {
protected:
    static void expect_cut_link_to_be_named(const std::string& when) {
        const Outcome job = run_there("when=" + when + R"sh(
            ln -s $probe $SCRATCH/rank
            launch 4 $SCRATCH/rank exchange $SCRATCH/running $when &
            until [ -e $SCRATCH/running ]; do sleep 0.05; done
            on switch ip link set port3 down
            wait $!; status=$?
            while grep -qsa "^$SCRATCH/ran[k]" /proc/[0-9]*/cmdline; do sleep 0.05; done
            exit $status)sh");
        EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124)));
        EXPECT_THAT(job.errors, HasSubstr("rank 2 on host3 cannot be reached"));
    }
};

std::vector<Site> sites(bool with_slurm) {
    std::vector<Site> chosen = {{"methane", "ucx"}, {"open_mpi", "ofi"}};
    if (is_full_matrix())
        chosen.insert(chosen.end(),
                      {{"methane", "ofi"}, {"open_mpi", "ucx"}, {"hydra", "ucx"}, {"hydra", "ofi"}});
    if (with_slurm) chosen.insert(chosen.end(), {{"pmi2", "ucx"}, {"pmix", "ucx"}});
    if (with_slurm && is_full_matrix()) chosen.insert(chosen.end(), {{"pmi2", "ofi"}, {"pmix", "ofi"}});
    return chosen;
}

INSTANTIATE_TEST_SUITE_P(Sites, UnderLauncher, testing::ValuesIn(sites(true)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Sites, OnFourHosts, testing::ValuesIn(sites(false)),
                         testing::PrintToStringParamName());

TEST_P(UnderLauncher, RanksKnowTheirPlacesFromBehindAWrapper) {
    const Outcome job = run_there(R"(launch 5 python3 -c "$closing" $probe who)");
    EXPECT_EQ(job.status, 0) << job.errors;
    std::vector<std::string> expected(5);
    for (int rank = 0; rank < 5; ++rank)
        expected[rank] = fmt::format("{} of 5, program 0, among {}", rank,
                                     is_slurm(launcher()) ? fmt::format("{} on localhost", 3 - rank % 2)
                                     : rank % 4 == 0      ? "2 on host1"
                                                          : fmt::format("1 on host{}", rank + 1));
    EXPECT_EQ(job.sorted_lines(), expected);
}

TEST_P(UnderLauncher, ARanksChildIsAJobOfOne) {
    // The second child gets the environment as it was before MPI_Init.
    const Outcome job = run_there(R"(launch 2 $probe system "$probe && env -u PMI_SEAT_TAKEN $probe")");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 1,"), HasSubstr("0 of 1,")));
}

TEST_P(UnderLauncher, MultiRankTestsPass) {
    std::vector<std::string> topics = {"point_to_point"};
    if (is_full_matrix()) topics.insert(topics.end(), {"communicators", "collectives", "one_sided"});
    for (const std::string& topic : topics) {
        // The test that is left out takes the number of nodes from METHANE_NODES.
        const Outcome job =
            run_there("launch 4 $PWD/test/mpi/" + topic + "_test --gtest_filter=-*FollowsTheNodes");
        EXPECT_EQ(job.status, 0) << topic << job.errors;
        EXPECT_THAT(job.output, ContainsRegex("^[1-9][0-9]* passed")) << topic;
    }
}

TEST_P(UnderLauncher, SpawnedJobsGetArgumentsAndNames) {
    if (launcher() == "pmix") GTEST_SKIP() << "Slurm's PMIx server has neither spawning nor names";
    const Outcome job = run_there("SLURM_OVERLAP=1 launch 2 $probe spawn");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_THAT(job.sorted_lines(),
                ElementsAre(HasSubstr("0 of 2, program 0"), HasSubstr("1 of 2, program 1"),
                            "child 0 found the port", "child 1 found the port"));
}

TEST_P(UnderLauncher, AKilledRankIsNamedAndEndsTheJob) {
    const Outcome job = run_there("launch 4 $probe kill 2");
    EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124)));
    EXPECT_THAT(job.output + job.errors, ContainsRegex("rank 2 (on|with PID)|RUNNING AT host3"));
}

TEST_P(UnderLauncher, QuiescedRanksHoldNoThreadOrSocket) {
    const Outcome job = run_there("launch 4 $probe nothing after-checkpoint");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_EQ(job.sorted_lines(), std::vector<std::string>(4, "1 thread, 0 new sockets"));
}

TEST_P(UnderLauncher, RanksFindEachOtherAfterEveryCheckpoint) {
    const Outcome job = run_there("launch 5 $probe checkpoints 3");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_EQ(job.output, "sum 10\nsum 10\nsum 10\n");
}

class UnderPmixServer : public AtSite {};

INSTANTIATE_TEST_SUITE_P(Sites, UnderPmixServer, testing::Values(Site{"open_mpi", "ucx"}),
                         testing::PrintToStringParamName());

// The server miscounts if ranks leave it and come back in an unlucky order.
TEST_P(UnderPmixServer, NeighboursResumeAtOnceTimeAfterTime) {
    const Outcome job = run_there("launch 8 $probe checkpoints 15");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_EQ(job.sorted_lines(), std::vector<std::string>(15, "sum 28"));
}

TEST_P(UnderLauncher, TheFirstSessionMayFollowFinalize) {
    const Outcome job = run_there("launch 5 $probe late-session");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_EQ(job.sorted_lines(), std::vector<std::string>(5, "sum 10"));
}

TEST_P(OnFourHosts, HeatCrossesEveryInterface) {
    // In each step, a rank sends to two neighbours. A launcher sends far fewer packets.
    const Outcome job = run_there(R"sh(
        packets() { on host$1 cat /sys/class/net/eth0/statistics/tx_packets; }
        launch 4 $heat 32 >$SCRATCH/spread && ./mpiexec -n 4 $heat 32 | diff - $SCRATCH/spread || exit
        steps=$(sed 's/.* \([0-9]*\) steps.*/\1/' $SCRATCH/spread)
        for host in 1 2 3 4; do [ $steps -gt 500 ] && [ $(packets $host) -gt $((2 * steps)) ] && echo $host; done)sh");
    EXPECT_EQ(job.output, "1\n2\n3\n4\n") << job.errors;
}

TEST_P(OnFourHosts, ACutLinkIsNamedAndEndsTheJob) { expect_cut_link_to_be_named(""); }

TEST_P(OnFourHosts, ACutLinkIsNamedAfterACheckpoint) { expect_cut_link_to_be_named("after-checkpoint"); }

class HandOver : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (const std::string obstacle = obstacle_to(GetParam()); !obstacle.empty()) GTEST_SKIP() << obstacle;
    }

    // The arguments go to mpiexec, with two hosts.
    static Outcome run_on_two_hosts(const std::string& arguments) {
        return run((is_slurm(GetParam()) ? "$slurm salloc -Q -N 3 ./mpiexec -hosts n3,n1 "
                                         : "up; on host1 ./mpiexec -hosts host2,host3 ") +
                   arguments);
    }

    // Under srun, the status is Slurm's.
    static void expect_end(const std::string& arguments, int status, const std::string& cause) {
        const Outcome job = run_on_two_hosts(arguments);
        EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124))) << arguments;
        EXPECT_TRUE(job.status == status || is_slurm(GetParam())) << arguments << ": " << job.status;
        EXPECT_THAT(job.errors, ContainsRegex(cause)) << arguments;
    }
};
class HandOverToHydra : public HandOver {};
class InSlurm : public HandOver {};

INSTANTIATE_TEST_SUITE_P(To, HandOver, testing::Values("hydra", "pmi2"));
INSTANTIATE_TEST_SUITE_P(To, HandOverToHydra, testing::Values("hydra"));
INSTANTIATE_TEST_SUITE_P(To, InSlurm, testing::Values("pmi2"));

TEST_P(HandOver, ProgramsGetTheirArgumentsVariablesAndDirectories) {
    const Outcome job = run_on_two_hosts(
        R"sh(-genv A 'x  "y"' -wdir /usr sh -c 'printf "%s|" "$A" $PWD "$@" | tr "\n" /; echo; $probe' \
        sh 'a  b' "it's" '' '$HOME;*' -n $'1\n2' : $probe)sh");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_THAT(job.sorted_lines(),
                ElementsAre(HasSubstr("0 of 2, program 0"), HasSubstr("1 of 2, program 1"),
                            R"(x  "y"|/usr|a  b|it's||$HOME;*|-n|1/2|)"));
}

TEST_P(HandOver, ARankThatNeverJoinsEndsTheJob) {
    expect_end("$probe : sh -c 'exit 3'", 3, "rank 1 on [^ ]* exited with code 3");
    expect_end("$probe : true", 1, "rank 1 (on [^ ]* )?exited without calling MPI_Init");
}

TEST_P(HandOver, AMissingFinalizeIsNoSuccess) {
    expect_end("-n 2 $mock fence", 1, "rank [01] on [^ ]* exited without calling MPI_Finalize");
}

TEST_P(HandOver, ProgramsWithoutMpiEndWell) {
    const Outcome job = run_on_two_hosts("-n 2 echo early : sh -c 'sleep 0.3; echo late; sleep 0.1 &'");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_THAT(job.sorted_lines(), ElementsAre("early", "early", "late"));
}

TEST_P(HandOver, InputOfAnyLengthWaitsForRankZero) {
    // Around the part that Hydra carries, and far more than a pipe holds.
    for (const int bytes : {0, 32767, 32768, 32769, 5'000'000}) {
        const Outcome job = run_on_two_hosts(fmt::format(
            "bash -c 'sleep 0.1; cmp - <(seq 1000000 | head -c {0})' : true < <(seq 1000000 | head -c {0})",
            bytes));
        EXPECT_EQ(job.status, 0) << bytes << ": " << job.output << job.errors;
    }
}

TEST_P(HandOverToHydra, InputNeedNotBeRead) {
    for (const std::string input : {"< <(yes)", "0>/dev/null", "<&-"}) {
        const Outcome job = run_on_two_hosts("-n 2 $probe " + input);
        EXPECT_EQ(job.status, 0) << input;
        EXPECT_EQ(job.errors, "") << input;
    }
}

TEST_P(HandOverToHydra, InputIsNeverCutShortInSilence) {
    const Outcome job = run(R"(up; seq 100000 | UCX_NET_DEVICES=lo FI_TCP_IFACE=lo \
        on host1 ./mpiexec -hosts host2 wc -l)");
    EXPECT_EQ(job.status, 1);
    EXPECT_EQ(job.output, "");
    EXPECT_THAT(job.errors, HasSubstr("standard input does not reach rank 0: more than 32 KiB need"));
}

TEST_P(HandOverToHydra, AProgramInTheBackgroundMayJoin) {
    const Outcome job = run_on_two_hosts("-n 2 sh -c '(sleep 1; $probe) &'");
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 2"), HasSubstr("1 of 2"))) << job.errors;
}

TEST_P(HandOverToHydra, TheStatusIsThatOfTheRankThatFailed) {
    expect_end("-n 3 $mock fence 1:exit=3 pause", 3, "rank 1 on host3 exited with code 3");
    expect_end("-n 3 $mock fence 2:raise=9 pause", 137, "rank 2 on host2 was killed by SIGKILL");
    expect_end("$probe : ./absent", 127, "rank 1 on host3 did not start");
}

TEST_P(HandOverToHydra, OthersMayFinishAfterAFinalizedRankFails) {
    const Outcome job = run_on_two_hosts("-n 2 $mock fence finalize 1:exit=4 'system=sleep 0.3' say=results");
    EXPECT_EQ(job.status, 4);
    EXPECT_EQ(job.output, "results\n");
}

TEST_P(HandOverToHydra, ASignalEndsAJobOfWhichSomeProgramsHaveExited) {
    const Outcome job = run(R"(up
        $hosts exec host1 ./mpiexec -hosts host2,host3 true : sh -c 'sleep 0.3; touch "$0"; sleep 60' $SCRATCH/running &
        until [ -e $SCRATCH/running ]; do sleep 0.05; done
        kill $!; wait $!)");
    EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124)));
}

TEST_P(HandOverToHydra, AHostFileSetsTheJobsSizeAndPlaces) {
    const Outcome job = run(R"(up; printf 'HOST2 slots=2\r\n\r\nhost4:1 # spare\r\n' >$SCRATCH/file
        on host1 ./mpiexec -f $SCRATCH/file $probe; on host1 ./mpiexec -f $SCRATCH/file -ppn 1 $probe)");
    EXPECT_THAT(job.sorted_lines(),
                ElementsAre("0 of 2, program 0, among 1 on host2", "0 of 3, program 0, among 2 on host2",
                            "1 of 2, program 0, among 1 on host4", "1 of 3, program 0, among 2 on host2",
                            "2 of 3, program 0, among 1 on host4"));
}

TEST_P(HandOverToHydra, LocalhostMayStandAmongOtherHosts) {
    const Outcome job = run("up; on host1 ./mpiexec -hosts localhost,host2,host1 $probe");
    EXPECT_THAT(job.sorted_lines(),
                ElementsAre("0 of 3, program 0, among 2 on host1", "1 of 3, program 0, among 1 on host2",
                            "2 of 3, program 0, among 2 on host1"));
}

TEST_P(HandOverToHydra, ATerminatedJobIsNoSuccess) {
    const Outcome job =
        run(R"(up; $hosts exec host1 ./mpiexec -hosts host2,host3 $probe exchange $SCRATCH/running &
        until [ -e $SCRATCH/running ]; do sleep 0.05; done
        kill $!; wait $!)");
    EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124)));
}

TEST_P(HandOverToHydra, AHostThatIsDownEndsTheJob) {
    const Outcome job = run("up; on host1 ./mpiexec -hosts host1,host9 $probe");
    EXPECT_THAT(job.status, testing::Not(testing::AnyOf(0, 124)));
    EXPECT_THAT(job.errors, HasSubstr("host9"));
}

TEST_P(HandOverToHydra, ARankThatStaysOutOfMpiIsNotLost) {
    const Outcome job = run("up; METHANE_LINK_TIMEOUT=2 methane 2 $probe sleep 4");
    EXPECT_EQ(job.status, 0);
    EXPECT_EQ(job.errors, "");
}

TEST(OneMachine, RanksJoinFromBehindWrappersThatCloseTheirSockets) {
    const Outcome job = run(R"(./mpiexec python3 -c "$closing" $probe : bash -c 'exec {PMI_FD}>&-; $probe')");
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 2,"), HasSubstr("1 of 2,"))) << job.errors;
}

TEST(OneMachine, AnUnreachableLauncherIsAnErrorOnlyForSeveralTasks) {
    const Outcome job = run("export PMI_FD=99 PMI_RANK=0; PMI_SIZE=1 $probe; PMI_SIZE=3 $probe");
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 1,")));
    EXPECT_THAT(job.errors, ContainsRegex("PMI_SIZE=3.*descriptor 99.*METHANE_SEPARATE_JOBS=on"));
}

TEST(NoLauncher, ThePackageIsNamed) {
    const Outcome job = run("PATH=$SCRATCH ./mpiexec -hosts host1,host2 $probe");
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.errors, HasSubstr("install the package mpich"));
}

TEST_P(InSlurm, TasksWithoutPmiStopUnlessAskedToRunApart) {
    const Outcome job = run(R"($slurm sh -c 'srun --mpi=none -n 2 $probe || echo stopped
        METHANE_SEPARATE_JOBS=on srun --mpi=none -n 2 $probe')");
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 1,"), HasSubstr("0 of 1,"), "stopped"));
    EXPECT_THAT(job.errors, ContainsRegex("SLURM_STEP_NUM_TASKS=2.*--mpi=pmi2.*METHANE_SEPARATE_JOBS=on"));
}

TEST_P(InSlurm, RanksOfOneNodeShareMemoryWhereverTheyAreListed) {
    const Outcome job =
        run(R"($slurm salloc -Q -N 3 ./mpiexec -hosts n3:2,n1 -n 4 sh -c 'echo $SLURMD_NODENAME $($probe)')");
    EXPECT_THAT(job.sorted_lines(), ElementsAre("n1 2 of 4, program 0, among 1 on localhost",
                                                "n3 0 of 4, program 0, among 3 on localhost",
                                                "n3 1 of 4, program 0, among 3 on localhost",
                                                "n3 3 of 4, program 0, among 3 on localhost"));
}

TEST_P(InSlurm, LocalhostIsTheNodeOfABatchScript) {
    const Outcome job = run(
        R"($slurm sh -c 'sbatch -Q -n 2 -o $SCRATCH/log --wrap "./mpiexec -host localhost:2 $probe; touch $SCRATCH/done"
        until [ -e $SCRATCH/done ]; do sleep 0.05; done'; cat $SCRATCH/log)");
    EXPECT_THAT(job.sorted_lines(), ElementsAre(HasSubstr("0 of 2,"), HasSubstr("1 of 2,")));
}

TEST_P(InSlurm, AProgramInABatchScriptIsAJobOfOne) {
    const Outcome job =
        run(R"($slurm sh -c 'sbatch -Q -n 4 -o $SCRATCH/log --wrap "$probe; touch $SCRATCH/done"
        until [ -e $SCRATCH/done ]; do sleep 0.05; done'; cat $SCRATCH/log)");
    EXPECT_EQ(job.output, "0 of 1, program 0, among 1 on localhost\n");
}

}  // namespace
}  // namespace methane::test
