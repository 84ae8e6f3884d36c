#include "coll/node/module.hpp"

#include "coll/node/arena.hpp"

namespace methane::coll {
namespace {

using enum Collective;

constexpr Interval two = at_most(2);
constexpr Interval few = at_most(8);  // ranks, among which it is cheap for each to read all the others
constexpr Fact crowded = Fact::crowded;

// On a crowded node a step costs each rank a context switch, so steps are few and long there.
constexpr Rule rules[] = {
    {.collectives = {barrier, allreduce}, .use = "slots", .ranks = two, .bytes = at_most(256 * kibibyte)},
    {.collectives = {barrier, allreduce},
     .use = "slots_central:variant=last_to_come",
     .when = crowded,
     .bytes = at_most(4 * kibibyte)},
    {.collectives = barrier, .use = "slots", .ranks = few},
    {.collectives = barrier, .use = "slots_central"},

    {.collectives = allreduce, .use = "slots_split:segment=1M", .when = crowded},

    {.collectives = allreduce, .use = "slots", .ranks = few, .total_bytes = at_most(16 * kibibyte)},
    {.collectives = allreduce, .use = "slots_central", .bytes = at_most(kibibyte)},
    {.collectives = allreduce, .use = "slots_split"},

    {.collectives = reduce,
     .use = "slots_split",
     .unless = crowded,
     .ranks = at_least(4),
     .bytes = at_least(16 * kibibyte)},

    {.collectives = {bcast, allgather, allgatherv, reduce, reduce_scatter, reduce_scatter_block},
     .use = "slots:segment=1M",
     .when = crowded},
    {.collectives = {gather, gatherv}, .use = "slots:segment=1M", .when = crowded},
    {.collectives = {scatter, alltoall, alltoallv, alltoallw},
     .use = "slots:segment=1M",
     .when = crowded,
     .ranks = at_most(16)},

    // Where data goes one way, readers sit idle until the first segment is posted, so there should be
    // several.
    {.collectives = {bcast, reduce}, .use = "slots:segment=16K", .bytes = at_most(64 * kibibyte)},
    {.collectives = {bcast, reduce}, .use = "slots:segment=32K", .bytes = at_most(256 * kibibyte)},
    {.collectives = {gather, scatter},
     .use = "slots:segment=32K",
     .ranks = two,
     .bytes = at_most(64 * kibibyte)},
    // A pair has few segments under way, and a root that copies its own block is not idle.
    {.collectives = {gather, scatter},
     .use = "slots:segment=128K",
     .ranks = two,
     .bytes = at_least(128 * kibibyte)},
    {.collectives = {bcast, reduce},
     .use = "slots:segment=128K",
     .ranks = two,
     .bytes = at_least(512 * kibibyte)},
    {.collectives = {allgather, allgatherv, alltoall, alltoallv, alltoallw},
     .use = "slots:segment=128K",
     .ranks = two},
    {.collectives = {bcast, allgather, allgatherv, reduce, reduce_scatter, reduce_scatter_block},
     .use = "slots"},

    // A long block with one reader is better off as a message, which can be copied just once.
    {.collectives = {gather, scatter}, .use = "slots", .ranks = two},
    {.collectives = {gather, scatter, alltoall}, .use = "slots", .bytes = at_most(32 * kibibyte)},
    {.collectives = {gatherv, scatterv, neighbor_allgather, neighbor_allgatherv}, .use = "slots"},
    // Among many ranks these are mostly sparse, and messages leave the empty blocks out.
    {.collectives = {alltoallv, alltoallw}, .use = "slots", .ranks = at_most(32)},

    // The last rank folds all inputs, so there is p/2 times the work of a chain.
    {.collectives = {scan, exscan}, .use = "slots", .ranks = two},
    {.collectives = {scan, exscan}, .use = "chain", .when = crowded, .bytes = at_least(4 * kibibyte)},
    {.collectives = {scan, exscan}, .use = "slots", .ranks = few},
    {.collectives = {scan, exscan}, .use = "slots", .ranks = at_most(32), .bytes = at_most(kibibyte)},
};

}  // namespace

Module shmem_module() {
    return {.name = "shmem",
            .summary = "Collectives through slots in the memory that a node's ranks share",
            .tables = {node::moving_algorithms(), node::reducing_algorithms(), node::neighbor_algorithms()},
            .rules = {std::begin(rules), std::end(rules)},
            .bid =
                [](const Shape& ranks) {
                    return ranks.has(Fact::shared_memory) && ranks.ranks > 1 ? std::optional(75)
                                                                             : std::nullopt;
                },
            .close = node::close_arena};
}

}  // namespace methane::coll
