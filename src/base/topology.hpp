// What this machine offers a process. A "CPU" is a hardware thread, under the kernel's number for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/constants.hpp"

namespace methane {

// The calling thread's affinity mask, in ascending order.
std::vector<int> allowed_cpus();

// The processor time that control groups grant, in cores: the tightest limit up the hierarchy, if any is set.
std::optional<double> cpu_quota(const std::string& membership_file = "/proc/self/cgroup",
                                const std::string& mount_point = "/sys/fs/cgroup");

// The level 3 cache that one core can use. A typical size stands in if the system does not say.
Count shared_cache_bytes();

enum class MachinePart { hardware_thread, core, l1_cache, l2_cache, l3_cache, numa_node, package };

// Splits `cpus` by the part that each lies in. Parts that are close in the machine are close in the result,
// which is empty if the machine has no such parts. The first call loads hwloc's topology.
std::vector<std::vector<int>> group_cpus(const std::vector<int>& cpus, MachinePart part);

// The lowest CPU of the one such part that the calling thread is confined to, if there is one.
std::optional<int> confining_part(MachinePart part);

// MPI's hardware resource types, from the largest to the smallest.
struct ResourceType {
    const char* name;
    MachinePart part;
};
inline constexpr ResourceType resource_types[] = {
    {"hwloc://Package", MachinePart::package},   {"hwloc://NUMANode", MachinePart::numa_node},
    {"hwloc://L3Cache", MachinePart::l3_cache},  {"hwloc://L2Cache", MachinePart::l2_cache},
    {"hwloc://L1Cache", MachinePart::l1_cache},  {"hwloc://Core", MachinePart::core},
    {"hwloc://PU", MachinePart::hardware_thread}};

}  // namespace methane
