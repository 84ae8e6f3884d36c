// The row for one rank, which stages often have too.
#include "coll/algorithms/module.hpp"

namespace methane::coll::basic {
namespace {

template <typename Job>
Task run(View, Job job, const Parameters&) {
    run_on_one_rank(job);
    return {};
}

template <typename Job>
bool shortcut(Subteam&, const Job& job, const Parameters&, const CallId&) {
    run_on_one_rank(job);
    return true;
}

bool has_one_rank(const Shape& shape) { return shape.ranks == 1; }

template <typename... Jobs>
constexpr std::array<Algorithm, sizeof...(Jobs)> rows = {Algorithm{.name = "single_rank",
                                                                   .summary = "A copy, with no message",
                                                                   .run = &run<Jobs>,
                                                                   .applies = has_one_rank,
                                                                   .condition = "one rank",
                                                                   .shortcut = &shortcut<Jobs>}...};

}  // namespace

Table single_rank_algorithms() {
    return rows<Barrier, Bcast, Gather, Scatter, Allgather, Alltoall, Reduce, Allreduce, ReduceScatter, Scan>;
}

}  // namespace methane::coll::basic
