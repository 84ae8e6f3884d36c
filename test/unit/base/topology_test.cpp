#include "base/topology.hpp"

#include <gmock/gmock.h>
#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/shell.hpp"

namespace methane {
namespace {

class CpuQuota : public testing::Test {
protected:
    void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
    void TearDown() override { std::filesystem::remove_all(root_); }

    void write(const std::string& name, const std::string& text) const {
        const std::filesystem::path file = root_ + name;
        create_directories(file.parent_path());
        std::ofstream(file) << text << '\n';
    }
    std::optional<double> quota() const { return cpu_quota(root_ + "/membership", root_); }

private:
    std::string root_ = testing::TempDir() + "methane-cgroup-XXXXXX";
};

TEST_F(CpuQuota, IsTheTightestUpTheHierarchy) {
    write("/membership", "0::/outer/middle/inner");
    write("/outer/middle/inner/cpu.max", "max 100000");
    EXPECT_EQ(quota(), std::nullopt);
    write("/outer/middle/cpu.max", "400000 100000");
    EXPECT_EQ(quota(), 4.0);
    write("/outer/cpu.max", "75000 50000");
    EXPECT_EQ(quota(), 1.5);
    write("/cpu.max", "50000 100000");
    EXPECT_EQ(quota(), 0.5);
}

TEST_F(CpuQuota, ReadsVersionOne) {
    write("/membership", "3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/");
    write("/cpu/cpu.cfs_quota_us", "-1");
    write("/cpu/other/cpu.cfs_quota_us", "100000");
    write("/cpu/other/cpu.cfs_period_us", "100000");
    write("/cpu/job/cpu.cfs_quota_us", "250000");
    write("/cpu/job/cpu.cfs_period_us", "100000");
    EXPECT_EQ(quota(), 2.5);
}

TEST_F(CpuQuota, IsAbsentWithoutControlGroups) { EXPECT_EQ(quota(), std::nullopt); }

TEST(Topology, TheSharedCacheIsOneOfTheMachinesNotTheirSum) {
    const test::Outcome listed =
        test::run_shell("lscpu --bytes --caches=NAME,ONE-SIZE | sed -n 's/^L3 *//p'");
    if (listed.output.empty()) GTEST_SKIP() << "lscpu shows no level 3 cache";
    EXPECT_EQ(shared_cache_bytes(), std::stoll(listed.output));
}

TEST(Topology, EveryAllowedCpuLiesInOneCore) {
    const std::vector<int> allowed = allowed_cpus();
    EXPECT_THAT(allowed, testing::Contains(sched_getcpu()));
    std::vector<int> in_cores;
    for (const std::vector<int>& core : group_cpus(allowed, MachinePart::core))
        in_cores.insert(in_cores.end(), core.begin(), core.end());
    EXPECT_THAT(in_cores, testing::UnorderedElementsAreArray(allowed));
    EXPECT_EQ(group_cpus({allowed.back()}, MachinePart::package),
              std::vector<std::vector<int>>{{allowed.back()}});
    EXPECT_EQ(std::getenv("HWLOC_PLUGINS_PATH"), nullptr);
}

}  // namespace
}  // namespace methane
