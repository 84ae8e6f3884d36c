#include <csignal>

#include "scene_runner.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

const std::string variety_status =
    "mpiexec: what the ranks are doing:\n"
    "  rank 0 is computing outside MPI (process P on HOST)\n"
    "  rank 1 is asleep or doing I/O outside MPI (process P on HOST)\n"
    "  rank 2 polls in MPI_Test for a message from rank 0 with tag 9 on MPI_COMM_WORLD, called from SITE "
    "(process P "
    "on HOST)\n"
    "  ranks 3-5 wait in MPI_Barrier on MPI_COMM_WORLD for ranks 0-2, called from SITE (on HOST)\n";

// Runs `variety`, sends mpiexec the signal, and lets the job finish after the report.
std::string signalled(const std::string& signal, const std::string& options = "") {
    return "set -m; ./mpiexec " + options + R"sh( -n 6 $scenes variety >$SCRATCH/output &
        set +m; until grep -qs ready $SCRATCH/output; do sleep 0.05; done; sleep 0.5
        kill -)sh" +
           signal + R"sh( $!
        until grep -q 'ranks 3-5' $SCRATCH/errors; do sleep 0.05; done
        [ )sh" +
           signal + R"sh( = QUIT ] || touch $DONE
        wait $!)sh";
}

TEST(Status, ASignalShowsWhatEachRankIsDoingAndTheJobGoesOn) {
    const Outcome job = run_scene(signalled("URG"));
    EXPECT_EQ(job.status, 0);
    EXPECT_EQ(job.errors, variety_status);
}

TEST(Status, ComesThroughHydraToo) {
    const Outcome job = run_scene(signalled("URG", "-launcher fork -hosts one,two"));
    EXPECT_EQ(job.status, 0);
    EXPECT_EQ(job.errors, variety_status);
}

TEST(Status, ComesBeforeSigquitEndsTheJob) {
    const Outcome job = run_scene(signalled("QUIT"));
    EXPECT_EQ(job.status, 128 + SIGQUIT);
    EXPECT_THAT(job.errors, testing::StartsWith(variety_status));
}

TEST(Timeout, ShowsTheStatusAndEndsTheJob) {
    const std::vector<Outcome> jobs = run_scenes({
        "MPIEXEC_TIMEOUT=2.5 ./mpiexec -n 2 $scenes ring : sleep 60 : sh -c 'kill -STOP $$'",
        "MPIEXEC_TIMEOUT=0.001 ./mpiexec -timeout 20 sleep 0.5",
        "./mpiexec -timeout soon true",
        "./mpiexec -timeout 3 -n 2 $scenes late-client",
        "./mpiexec -timeout 3 -launcher fork -hosts one,two $scenes slow-sender",
    });
    EXPECT_EQ(jobs[0].status, 124);
    EXPECT_EQ(jobs[0].errors,
              "mpiexec: what the ranks are doing:\n"
              "  ranks 0-1 wait in MPI_Init (on HOST)\n"
              "  rank 2 has not called MPI_Init (process P on HOST)\n"
              "  rank 3 is stopped by a signal or a debugger (process P on HOST)\n"
              "mpiexec: the job was ended at its time limit of 2.5 s (-timeout or MPIEXEC_TIMEOUT)\n");
    EXPECT_EQ(jobs[1].status, 0);
    EXPECT_EQ(jobs[2].errors, "mpiexec: -timeout cannot be \"soon\"; it takes a number of seconds\n");
    EXPECT_THAT(jobs[3].errors,
                HasSubstr("rank 0 waits in MPI_Comm_accept for another job, called from SITE"));
    EXPECT_EQ(jobs[4].status, 124);
    EXPECT_THAT(jobs[4].errors, HasSubstr("rank 1 waits in MPI_Recv for a message from rank 0 with tag 0"));
}

TEST(Failure, OnEveryRankAtOnceIsOneMessage) {
    for (const std::string launcher :
         {"./mpiexec", "./mpiexec -launcher fork -hosts one,two", "mpiexec.hydra"}) {
        const Outcome job = run_scene(launcher + " -n 4 $scenes bad-rank");
        const std::string message =
            "MPI_Send failed: destination 4 is not in MPI_COMM_WORLD, whose ranks are 0 to 3 (on HOST, "
            "called from "
            "SITE). What to try: compare the rank with the size of that communicator, and with mpiexec's "
            "-n\n";
        EXPECT_EQ(job.status, 1) << launcher;
        EXPECT_THAT(job.errors, HasSubstr(message)) << launcher;
        EXPECT_EQ(job.errors.find("MPI_Send"), job.errors.rfind("MPI_Send")) << job.errors;
    }
}

TEST(Failure, CrashesAndEarlyExitsAreNamedOnceThroughHydra) {
    const std::string launch = "./mpiexec -launcher fork -hosts one:4 $scenes ";
    const Outcome crashed = run_scene(launch + "crash-everywhere");
    EXPECT_THAT(
        crashed.errors,
        testing::MatchesRegex("mpiexec: rank [0-3] on HOST was killed by SIGSEGV [^\n]*What to try[^\n]*\n"));
    EXPECT_EQ(crashed.status, 128 + SIGSEGV);
    const Outcome exited = run_scene(launch + "early-exit");
    EXPECT_EQ(exited.status, 1);
    EXPECT_THAT(exited.errors,
                testing::MatchesRegex("mpiexec: rank 1 on HOST exited without calling MPI_Finalize[^\n]*\n"));
}

TEST(Failure, AnEarlyExitIsNamedUnderHydraAlone) {
    EXPECT_THAT(run_scene("mpiexec.hydra -n 4 $scenes early-exit").errors,
                HasSubstr("rank 1: exited without calling MPI_Finalize (on HOST). What to try: "));
}

TEST(Failure, LastWordsWaitForALauncherThatIsHeldUp) {
    const Outcome job = run_scene(R"sh(./mpiexec -launcher fork -hosts one sh -c '
        read -r _ _ _ proxy _ </proc/$PPID/stat
        kill -STOP $proxy
        (sleep 0.3; kill -CONT $proxy) &
        exit 3')sh");
    EXPECT_EQ(job.status, 3);
    EXPECT_THAT(job.errors, HasSubstr("rank 0 on HOST exited with code 3"));
}

TEST(Failure, ACrashNamesTheRankTheHostAndWhatToTry) {
    const Outcome job = run_scene("./mpiexec -n 3 $scenes crash");
    EXPECT_EQ(job.status, 128 + SIGSEGV);
    EXPECT_EQ(
        job.errors,
        "mpiexec: rank 1 was killed by SIGSEGV (Segmentation fault) (on HOST). What to try: build with -g "
        "-fsanitize=address, or set ulimit -c unlimited and open the core in gdb\n");
}

}  // namespace
}  // namespace methane::test
