// The processes that this one knows of, and the device's life cycle.
#pragma once

#include <cstdint>

#include "base/constants.hpp"

namespace methane::device {

// A local name for a (job, rank) pair. Each job's ranks have consecutive ids, and this process's job comes
// first.
using ProcessId = int;

struct Job {
    ProcessId first;
    int size;
};

// Collective over the job. Maps the node's shared memory, and loads the netmod if any peer needs it.
void start(ThreadLevel level);
// Collective over the job, after a barrier: delivers what is still queued, then lets go of everything.
void stop();

Job own_job();
ProcessId own_process();

// Equal for the processes of one node, and on every process that asks. METHANE_NODES splits a machine.
int node_of(ProcessId process);
// Whether traffic to that process goes through shared memory. With METHANE_SHM=off, only this one's does.
bool shares_memory_with(ProcessId process);

}  // namespace methane::device
