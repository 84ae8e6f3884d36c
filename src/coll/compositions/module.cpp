#include "coll/compositions/module.hpp"

namespace methane::coll {
namespace {

using enum Collective;

template <typename Job>
Task flat(View view, Job job, const Parameters&) {
    return stage_without(Fact::two_levels | Fact::shared_memory, view, job);
}

template <typename Job>
Task node(View view, Job job, const Parameters&) {
    return stage(view, job);
}

template <typename... Jobs>
constexpr std::array<Algorithm, 2 * sizeof...(Jobs)> one_stage_rows = {
    Algorithm{.name = "flat",
              .summary = "One stage over all ranks, by an algorithm that sends messages",
              .run = flat<Jobs>,
              .glue = true}...,
    Algorithm{.name = "node",
              .summary = "One stage, by the algorithm that a node's stage would use",
              .run = node<Jobs>,
              .needs = Fact::shared_memory,
              .glue = true}...};

constexpr Rule rules[] = {
    // From bench/simulate. Where ranks fill nodes in turn, a butterfly that starts with the nearest partners
    // has each rank reduce a share of its node's vector, and sends no more over the network than a leader.
    {.collectives = allreduce,
     .use = "reduce_scatter_allgather",
     .when = Fact::consecutive_nodes,
     .nodes = many_nodes,
     .bytes = at_least(32 * kibibyte)},
    {.collectives = reduce,
     .use = "reduce_scatter_gather",
     .when = Fact::consecutive_nodes,
     .nodes = many_nodes,
     .bytes = {32 * kibibyte, 512 * kibibyte}},
    {.collectives = reduce_scatters,
     .use = "butterfly",
     .when = Fact::consecutive_nodes,
     .nodes = many_nodes},
    {.collectives = {bcast, reduce}, .use = "node_leaders", .nodes = many_nodes},
    {.collectives = allgather, .use = "multi_leader", .nodes = many_nodes, .bytes = at_most(4 * kibibyte)},
    {.collectives = allgathers, .use = "node_ring", .nodes = many_nodes, .bytes = at_least(kibibyte)},

    {.collectives = {barrier, scan, exscan}, .use = "node_leaders"},
    {.collectives = bcast, .use = "root_node_first"},
    {.collectives = reduce, .use = "root_node_last"},
    {.collectives = reduce, .use = "node_leaders"},
    {.collectives = allreduce,
     .use = "reduce_scatter_allgather",
     .when = Fact::consecutive_nodes | Fact::power_of_two,
     .ranks = at_least(64),
     .bytes = at_least(32 * kibibyte)},
    {.collectives = allreduce, .use = "multi_leader:ways=16", .bytes = at_least(128 * kibibyte)},
    {.collectives = allreduce, .use = "node_leaders"},
    {.collectives = {gather, scatter},
     .use = "node_leaders",
     .when = Fact::equal_nodes,
     .ranks = at_least(16),
     .bytes = at_most(kibibyte)},
    {.collectives = allgathers, .use = "node_leaders", .total_bytes = at_most(128 * kibibyte)},
    {.collectives = allgathers, .use = "node_pipeline", .bytes = at_most(2 * kibibyte)},
    {.collectives = allgathers, .use = "node_ring"},
    {.collectives = alltoall, .use = "multi_leader", .bytes = at_most(4 * kibibyte)},
};

}  // namespace

Module smp_module() {
    return {.name = "smp",
            .summary = "Compositions of stages within nodes and between them",
            .tables = {smp::spreading_algorithms(), smp::reducing_algorithms(), smp::collecting_algorithms(),
                       smp::alltoall_algorithms(),
                       one_stage_rows<Barrier, Bcast, Gather, Scatter, Allgather, Alltoall, Reduce, Allreduce,
                                      ReduceScatter, Scan>},
            .rules = {std::begin(rules), std::end(rules)},
            .bid = [](const Shape& ranks) {
                return ranks.has(Fact::two_levels) ? std::optional(50) : std::nullopt;
            }};
}

}  // namespace methane::coll
