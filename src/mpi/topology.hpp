// The process topologies that a communicator can carry. None changes once made, so duplicates share it.
#pragma once

#include <vector>

#include "base/ref.hpp"

namespace methane {

enum class TopologyKind { none, cartesian, graph, distributed_graph };

struct Topology : RefCounted {
    explicit Topology(TopologyKind its_kind) : kind(its_kind) {}

    const TopologyKind kind;
    // This process's neighbors, in the order of a neighborhood collective's blocks. In a Cartesian topology
    // the two lists are equal: for each dimension the rank below, then the rank above; proc_null past an
    // edge.
    std::vector<int> sources, destinations;
};

}  // namespace methane
