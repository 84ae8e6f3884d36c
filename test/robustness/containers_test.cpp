// In what containers take away, a job works, or fails at once with the remedy.
#include <gmock/gmock.h>

#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

// `around_job` comes before mpiexec, and `around_rank` before each rank.
Outcome run(const std::string& around_job, const std::string& around_rank = "") {
    return run_shell(around_job + " $PWD/mpiexec -n 3 " + around_rank + " $PWD/test/robustness/scenes work");
}

void expect_to_work(const Outcome& job) {
    EXPECT_EQ(job.status, 0);
    EXPECT_EQ(job.output, "worked\n");
    EXPECT_EQ(job.errors, "");
}

void expect_remedy(const Outcome& job, const char* remedy) {
    EXPECT_NE(job.status, 0);
    EXPECT_NE(job.status, 124);
    EXPECT_THAT(job.errors, HasSubstr(remedy));
    EXPECT_EQ(std::count(job.errors.begin(), job.errors.end(), '\n'), 1) << job.errors;
}

TEST(Seccomp, CallsThatOnlyAddSpeedMayFail) {
    for (const std::string answer : {"EPERM", "ENOSYS"})
        expect_to_work(
            run("test/robustness/deny " + answer +
                " process_vm_readv,process_vm_writev,membarrier,pidfd_open,pidfd_getfd,sched_setaffinity"));
}

TEST(Seccomp, KernelCopiesMayFailOneWayOrOnOneRank) {
    expect_to_work(run("test/robustness/deny EPERM process_vm_writev"));
    expect_to_work(run(
        "",
        R"(sh -c '[ $PMI_RANK = 1 ] && set test/robustness/deny EPERM process_vm_readv,process_vm_writev "$@"; exec "$@"' -)"));
}

TEST(Seccomp, AFilterThatKillsHasASetting) {
    const std::string filter = "test/robustness/deny kill process_vm_readv,process_vm_writev";
    expect_remedy(run("ulimit -c 0; " + filter), "METHANE_KERNEL_COPY=off");
    expect_to_work(run("METHANE_KERNEL_COPY=off " + filter));
}

TEST(Seccomp, SharedMemoryIsNeeded) {
    for (const std::string answer : {"EPERM", "ENOSYS"})
        expect_remedy(run("test/robustness/deny " + answer + " memfd_create"), "allow memfd_create");
}

TEST(Container, NeedsNoPathHomeOrTemporaryFolder) {
    expect_to_work(run("PATH= HOME=/missing TMPDIR=/missing"));
    expect_to_work(run("env -i"));
}

TEST(Process, MayHaveNoEnvironment) {
    expect_to_work(run_shell("BEFORE_INIT=clearenv test/robustness/scenes work"));
}

TEST(Process, MayHaveClosedAStandardStream) {
    expect_to_work(run_shell("BEFORE_INIT=close test/robustness/scenes work"));
}

TEST(Process, MayLeaveTheFolderFromWhichItFoundTheLibrary) {
    expect_to_work(run("BEFORE_INIT=chdir METHANE_NODES=2 METHANE_SWAP=off", "env LD_LIBRARY_PATH=.libs"));
    const Outcome alone = run_shell(
        "BEFORE_INIT=chdir QUIT=1 LD_LIBRARY_PATH=.libs $PWD/test/robustness/scenes none all spawn");
    EXPECT_EQ(alone.output, "0 success\n") << alone.errors;
}

TEST(Container, AnyLimitOnDescriptorsWorksOrIsNamed) {
    expect_to_work(run("ulimit -Sn 20;"));
    expect_remedy(run("ulimit -n 20;"), "ulimit -Hn");
    expect_remedy(run("", "prlimit --nofile=5"), "ulimit -n");
    expect_remedy(run("METHANE_NODES=2", "prlimit --nofile=12"), "ulimit -n");
}

TEST(Container, ALimitOnFileSizesIsNamed) { expect_remedy(run("ulimit -f 16;"), "ulimit -f"); }

class Namespaces : public testing::Test {
protected:
    void SetUp() override {
        if (run_shell("unshare --map-root-user --mount --net --pid --fork true").status != 0)
            GTEST_SKIP() << "namespaces are forbidden";
    }

    static std::string after(const std::string& preparation) {
        return "unshare --map-root-user --mount --net --uts sh -ec '" + preparation + R"(; exec "$@"' -)";
    }
};

TEST_F(Namespaces, DevShmMayBeTiny) {
    expect_to_work(run(after("mount -t tmpfs -o size=4k tmpfs /dev/shm")));
}

TEST_F(Namespaces, TheNetworkMayBeDown) { expect_to_work(run(after("hostname unresolvable.invalid"))); }

TEST_F(Namespaces, ANetmodWithoutLoopbackHasARemedy) {
    const Outcome job = run_shell("METHANE_NODES=2 unshare -rn ./mpiexec -n 2 test/robustness/scenes work");
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.errors, HasSubstr("ip link set lo up"));
}

TEST_F(Namespaces, FoldersMayBeReadOnly) {
    expect_to_work(run("HOME=/dev/shm TMPDIR=/dev/shm " + after("mount -t tmpfs -o ro tmpfs /dev/shm")));
}

TEST_F(Namespaces, SysMayBeMissing) {
    expect_to_work(run("HWLOC_HIDE_ERRORS=2 " + after("mount -t tmpfs tmpfs /sys")));
}

TEST_F(Namespaces, RanksOverTheCpuQuotaDoNotSpin) {
    const std::string quota = after(
        "mount -t tmpfs tmpfs /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir cpu; echo 50000 100000 >cpu.max; "
        "echo 50000 >cpu/cpu.cfs_quota_us; echo 100000 >cpu/cpu.cfs_period_us; cd $OLDPWD");
    const Outcome job =
        run_shell("METHANE_VERBOSE=1 " + quota + " ./mpiexec -n 2 test/robustness/scenes work");
    EXPECT_EQ(job.output, "worked\n");
    EXPECT_THAT(job.errors, HasSubstr("yield at once"));
}

TEST_F(Namespaces, EachRankMayHaveItsOwnUsers) {
    expect_to_work(run("", "unshare --map-root-user"));
    expect_to_work(run("", "unshare --user"));
}

// Without random addresses, each rank is process 1 and has all its variables where the others have theirs.
TEST_F(Namespaces, EachRankMayHaveItsOwnProcessIds) {
    expect_to_work(run("", "unshare --map-root-user --pid --fork --mount-proc --ipc setarch -R"));
    expect_to_work(run("", "unshare --user --pid --fork"));
}

TEST_F(Namespaces, RanksWithTheirOwnNetworksAreToldToShareOne) {
    expect_remedy(run("", "unshare --map-root-user --net"), "network namespace");
}

}  // namespace
}  // namespace methane::test
