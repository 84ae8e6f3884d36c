#include "tools/mpiexec/binding.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/shell.hpp"

namespace methane::mpiexec {
namespace {

using Plan = std::vector<Cpus>;

// Two packages of two cores of two threads, numbered as Linux does.
Plan machine(MachinePart part) {
    if (part == MachinePart::package) return {{0, 1, 4, 5}, {2, 3, 6, 7}};
    if (part == MachinePart::core) return {{0, 4}, {1, 5}, {2, 6}, {3, 7}};
    if (part == MachinePart::hardware_thread) return {{0}, {4}, {1}, {5}, {2}, {6}, {3}, {7}};
    return {};
}

Plan plan(std::string_view binding, int ranks) {
    return plan_binding(parse_binding(binding), ranks, machine);
}

TEST(Binding, SharesWholeCoresOut) {
    EXPECT_EQ(plan("auto", 1), Plan());
    EXPECT_EQ(plan("auto", 2), (Plan{{0, 4, 1, 5}, {2, 6, 3, 7}}));
    EXPECT_EQ(plan("auto", 3), (Plan{{0, 4}, {1, 5}, {2, 6, 3, 7}}));
}

TEST(Binding, SplitsCoresOnlyWhenRanksOutnumberThem) {
    EXPECT_EQ(plan("auto", 6), (Plan{{0}, {4}, {1, 5}, {2}, {6}, {3, 7}}));
}

TEST(Binding, CrowdedRanksGetEqualBlocksOrNone) {
    EXPECT_EQ(plan("auto", 16),
              (Plan{{0}, {0}, {4}, {4}, {1}, {1}, {5}, {5}, {2}, {2}, {6}, {6}, {3}, {3}, {7}, {7}}));
    EXPECT_EQ(plan("auto", 9), Plan());
}

TEST(Binding, ANamedPartGoesToEachRankInTurn) {
    EXPECT_EQ(plan("core", 2), (Plan{{0, 4}, {1, 5}}));
    EXPECT_EQ(plan("socket", 3), (Plan{{0, 1, 4, 5}, {2, 3, 6, 7}, {0, 1, 4, 5}}));
    EXPECT_EQ(plan("none", 2), Plan());
    EXPECT_THROW(plan("l3cache", 2), Error);
}

TEST(Binding, RanksStayInsideTheInheritedMask) {
    const int cpu = allowed_cpus().back();
    const std::string mask = fmt::format("Cpus_allowed_list:\t{}", cpu);
    for (const char* binding : {"auto", "core", "socket", "none"}) {
        const test::Outcome job = test::run_shell(
            fmt::format("taskset -c {} ./mpiexec -n 2 -bind-to {} grep Cpus_allowed_list /proc/self/status",
                        cpu, binding));
        EXPECT_THAT(job.sorted_lines(), testing::ElementsAre(mask, mask)) << binding;
    }
}

TEST(Binding, ReachesTheRanks) {
    const Plan threads = group_cpus(allowed_cpus(), MachinePart::hardware_thread);
    EXPECT_THAT(
        test::run_shell("./mpiexec -l -n 2 -bind-to hwthread grep Cpus_allowed_list /proc/self/status")
            .sorted_lines(),
        testing::ElementsAre(fmt::format("[0] Cpus_allowed_list:\t{}", threads[0][0]),
                             fmt::format("[1] Cpus_allowed_list:\t{}", threads[1 % threads.size()][0])));
}

}  // namespace
}  // namespace methane::mpiexec
