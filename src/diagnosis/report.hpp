// Snapshots as text. Ranks in the same state share a line, and each line starts with a newline.
#pragma once

#include <span>
#include <string>

#include "diagnosis/snapshot.hpp"

namespace methane::diagnosis {

// Both take the ranks of one job, in order.

// With hosts, process ids and times.
std::string status_lines(std::span<const Snapshot> ranks);
// With what could still wake the ranks, and what to try.
std::string deadlock_lines(std::span<const Snapshot> ranks);

}  // namespace methane::diagnosis
