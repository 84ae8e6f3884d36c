#include "base/topology.hpp"

#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"

namespace methane {
namespace {

// Version 2 writes "quota period" in one file, and version 1 has a file for each. No limit is "max" or -1.
std::optional<double> quota_of_group(const std::string& folder, bool version_2) {
    double quota = 0, period = 0;
    if (version_2) {
        std::ifstream(folder + "/cpu.max") >> quota >> period;
    } else if (std::ifstream(folder + "/cpu.cfs_quota_us") >> quota && quota > 0) {
        std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// hwloc's plug-ins find devices, which Methane does not ask about, and loading them takes longer than all the
// rest of a job's start. Only the environment can turn them off.
hwloc_topology_t new_topology_without_plugins() {
    constexpr const char* search_path = "HWLOC_PLUGINS_PATH";
    const bool set_by_user = std::getenv(search_path) != nullptr;
    if (!set_by_user) setenv(search_path, "", 1);
    hwloc_topology_t topology = nullptr;
    const int result = hwloc_topology_init(&topology);
    if (!set_by_user) unsetenv(search_path);
    check_system(result, "start hwloc");
    return topology;
}

hwloc_topology_t load_topology() {
    hwloc_topology_t topology = new_topology_without_plugins();
    // x86 discovery would move this thread to every CPU in turn, to learn what sysfs has already said.
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    // Callers bring their own mask, so hwloc need not look for the control group's.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    check_system(hwloc_topology_load(topology), "read the machine's topology with hwloc");
    return topology;
}

hwloc_obj_type_t hwloc_type(MachinePart part) {
    switch (part) {
        case MachinePart::core: return HWLOC_OBJ_CORE;
        case MachinePart::l1_cache: return HWLOC_OBJ_L1CACHE;
        case MachinePart::l2_cache: return HWLOC_OBJ_L2CACHE;
        case MachinePart::l3_cache: return HWLOC_OBJ_L3CACHE;
        case MachinePart::numa_node: return HWLOC_OBJ_NUMANODE;
        case MachinePart::package: return HWLOC_OBJ_PACKAGE;
        case MachinePart::hardware_thread: break;
    }
    return HWLOC_OBJ_PU;
}

hwloc_obj_t next_object(MachinePart part, hwloc_obj_t previous = nullptr) {
    static hwloc_topology* const topology = load_topology();
    return hwloc_get_next_obj_by_type(topology, hwloc_type(part), previous);
}

}  // namespace

std::vector<int> allowed_cpus() {
    constexpr int most_cpus = 8192;  // the kernel's own limit
    cpu_set_t mask[most_cpus / CPU_SETSIZE];
    check_system(sched_getaffinity(0, sizeof mask, mask), "read the affinity mask");
    const std::size_t count = CPU_COUNT_S(sizeof mask, mask);
    std::vector<int> cpus;
    for (int cpu = 0; cpus.size() < count; ++cpu)
        if (CPU_ISSET_S(cpu, sizeof mask, mask)) cpus.push_back(cpu);
    return cpus;
}

std::optional<double> cpu_quota(const std::string& membership_file, const std::string& mount_point) {
    std::optional<double> tightest;
    std::ifstream membership(membership_file);
    std::string number, controllers, path;
    while (getline(membership, number, ':') && getline(membership, controllers, ':') &&
           getline(membership, path)) {
        const bool version_2 = controllers.empty();
        if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
        const std::string root = version_2 ? mount_point : mount_point + "/cpu";
        if (!path.ends_with('/')) path += '/';
        for (std::size_t end = 0; (end = path.find('/', end)) != std::string::npos; ++end) {
            const std::optional<double> quota = quota_of_group(root + path.substr(0, end), version_2);
            if (quota && (!tightest || *quota < *tightest)) tightest = quota;
        }
    }
    return tightest;
}

// Not from sysconf, which adds up all the caches of an AMD socket, nor from hwloc, which is slow to load.
Count shared_cache_bytes() {
    Count kibibytes = 0;
    std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes;
    return kibibytes > 0 ? kibibytes * kibibyte : 8 * mebibyte;
}

std::vector<std::vector<int>> group_cpus(const std::vector<int>& cpus, MachinePart part) {
    std::vector<std::vector<int>> groups;
    for (hwloc_obj_t object = next_object(part); object; object = next_object(part, object)) {
        std::vector<int> inside;
        std::copy_if(cpus.begin(), cpus.end(), std::back_inserter(inside),
                     [&](int cpu) { return hwloc_bitmap_isset(object->cpuset, cpu); });
        if (!inside.empty()) groups.push_back(std::move(inside));
    }
    return groups;
}

std::optional<int> confining_part(MachinePart part) {
    const std::vector<int> cpus = allowed_cpus();
    for (hwloc_obj_t object = next_object(part); object; object = next_object(part, object)) {
        const auto is_inside = [&](int cpu) { return hwloc_bitmap_isset(object->cpuset, cpu); };
        if (std::all_of(cpus.begin(), cpus.end(), is_inside)) return hwloc_bitmap_first(object->cpuset);
    }
    return std::nullopt;
}

}  // namespace methane
