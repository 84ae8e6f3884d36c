// The processes that this one knows of, and the device's life cycle.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "base/constants.hpp"

namespace methane::device {

// A local name for a (job, rank) pair. This job's ranks are their own ids. A process of another job gets a
// higher one each time that it is met, and no id is used twice.
using ProcessId = int;

// The same in every job.
struct ProcessName {
    std::uint64_t job;
    int rank;

    auto operator<=>(const ProcessName&) const = default;
};

// Collective over the job. Maps the node's shared memory, and loads the netmod if any peer needs it.
void start(ThreadLevel level);
// Collective over the job, after a barrier: delivers what is still queued, then lets go of everything.
void stop();
// With sessions, a rank may end without stop(). From now on its closed connections are no failure.
void allow_sudden_exits();
// For such a rank: hands the kernel what its finished sends have left in the network library.
void flush_before_exit();

int own_job_size();
ProcessId own_process();

inline bool is_of_own_job(ProcessId process) { return process < own_job_size(); }
ProcessName name_of(ProcessId process);
// For messages: "rank 3", or "rank 3 of a connected job".
std::string describe(ProcessId process);
// The other ids of a process that has been met more than once.
std::vector<ProcessId> aliases_of(ProcessId process);

// Equal for a team's processes on one node. METHANE_NODES splits a machine.
int node_of(ProcessId process);
// Whether traffic to that process goes through shared memory. With METHANE_SHM=off, only this one's does.
bool shares_memory_with(ProcessId process);

}  // namespace methane::device
