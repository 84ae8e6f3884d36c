// What collectives and windows can do with the processes that share memory with this one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/constants.hpp"
#include "device/process.hpp"
#include "shm/mapping.hpp"

namespace methane::device {

class Team;

// Names a piece of the node's shared memory. Plain data: send it to the processes that should map it.
// Its `segment` is 0 if it lies in the job's own memory; any other goes when its jobs disconnect.
using SharedExtent = shm::Extent;
// Unmaps when destroyed. A forked child does not inherit it.
using SharedMapping = shm::Mapping;

// Zeroed, page-aligned memory that takes room only where it is touched. Each call is a few system calls.
// The members of `team` on this node can map it.
SharedExtent reserve_shared(const Team& team, Count bytes);
SharedMapping map_shared(SharedExtent extent);
// Gives the pages back. One process calls it, when none will touch them again.
void discard_shared(SharedExtent extent);

// Call after a store to shared memory that `process` may be waiting for. One load, unless it sleeps.
void wake(ProcessId process);

// Whether the machine's ranks outnumber its usable cores. The same on a node's members of `team`.
bool is_crowded(const Team& team);
// 0 or more, and equal on those members of `team`, in either group, that share memory with each other.
int shared_memory_color(const Team& team);
// The only CPU that a process of this node may run on, or -1 if it has several.
int only_cpu_of(ProcessId process);

// One copy through the kernel, to or from another process's own memory. False where that is denied.
bool can_copy_through_kernel(ProcessId process);
bool read_from_process(ProcessId process, std::uintptr_t address, std::span<std::byte> to);
bool write_to_process(ProcessId process, std::uintptr_t address, std::span<const std::byte> from);

}  // namespace methane::device
