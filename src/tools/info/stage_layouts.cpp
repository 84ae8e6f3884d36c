#include "tools/info/stage_layouts.hpp"

namespace methane::info {
namespace {

using enum coll::Collective;
using enum Place;
using enum Size;

struct Entry {
    coll::CollectiveSet collectives;
    std::string_view algorithm;
    std::array<StageLayout, coll::most_stages> stages;
};

// A test holds these to the stages that real jobs report.
constexpr Entry entries[] = {
    {barrier, "node_leaders", {{{node}, {across}, {node, one_byte}}}},
    {bcast, "node_leaders", {{{across}, {node}}}},
    {bcast, "root_node_first", {{{across}, {node}}}},
    {gather, "via_reduce", {{{same_ranks, times_ranks}}}},
    {{gather, gatherv}, "node_leaders", {{{node}, {across, times_members}}}},
    {{scatter, scatterv}, "via_bcast", {{{same_ranks, times_ranks}}}},
    {{scatter, scatterv}, "node_leaders", {{{across, times_members}, {node}}}},
    {{allgather, allgatherv}, "gather_bcast", {{{same_ranks}, {same_ranks, times_ranks}}}},
    {{allgather, allgatherv}, "via_allreduce", {{{same_ranks, times_ranks}}}},
    {{allgather, allgatherv}, "node_leaders", {{{node}, {across, times_mean_members}, {node, times_ranks}}}},
    {{allgather, allgatherv}, "node_pipeline", {{{node}, {node, times_members}}}},
    {allgather, "multi_leader", {{{across}, {node, times_nodes}}}},
    {{alltoall, alltoallv, alltoallw}, "node_leaders", {{{node}, {across}, {node}}}},
    {alltoall, "multi_leader", {{{node, times_nodes}, {across, times_members}}}},
    {reduce, "node_leaders", {{{node}, {across}}}},
    {reduce, "root_node_last", {{{node}, {across}}}},
    {allreduce, "node_leaders", {{{node}, {across}, {node}}}},
    {allreduce, "multi_leader", {{{node}, {across, over_ways}, {node, over_members}}}},
    {{reduce_scatter, reduce_scatter_block}, "reduce_scatterv", {{{same_ranks}, {same_ranks, over_ranks}}}},
    {{scan, exscan}, "node_leaders", {{{node}, {across}, {node}, {later_node}}}},
};

}  // namespace

std::string_view name_of(Place place) {
    constexpr std::string_view names[] = {"on the same ranks", "within a node",
                                          "within each node but the first", "between nodes"};
    return names[static_cast<int>(place)];
}

std::array<StageLayout, coll::most_stages> layouts_of(coll::Collective collective,
                                                      const coll::Algorithm& algorithm) {
    for (const Entry& entry : entries) {
        if (entry.collectives.contains(collective) && entry.algorithm == algorithm.name) return entry.stages;
    }
    return {};
}

}  // namespace methane::info
