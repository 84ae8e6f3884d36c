// The shortcuts of the rows named "slots".
#pragma once

#include "coll/algorithm.hpp"

namespace methane::coll::node {

bool run_as_pair(Subteam& ranks, const Barrier& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Bcast& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Scatter& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Gather& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Allgather& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Alltoall& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Reduce& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Allreduce& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const ReduceScatter& job, const Parameters& parameters);
bool run_as_pair(Subteam& ranks, const Scan& job, const Parameters& parameters);

template <typename Job>
inline constexpr Shortcut<Job> pair_shortcut = run_as_pair;

}  // namespace methane::coll::node
