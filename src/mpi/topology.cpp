#include "mpi/topology.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace methane {
namespace {

// Where a position lands in a dimension, or `undefined` if it is past an edge.
int landing(Count position, CartesianTopology::Dimension dimension) {
    const auto [extent, periodic] = dimension;
    if (periodic) return static_cast<int>((position % extent + extent) % extent);
    return position >= 0 && position < extent ? static_cast<int>(position) : undefined;
}

}  // namespace

int CartesianTopology::count_processes(std::span<const Dimension> dimensions, int available) {
    Count processes = 1;
    for (const Dimension& dimension : dimensions) {
        if (dimension.extent <= 0)
            throw Error(ErrorClass::dims, "dimension {} has {} processes; it needs at least 1",
                        &dimension - dimensions.data(), dimension.extent);
        processes *= dimension.extent;
        if (processes > available)
            throw Error(ErrorClass::arg, "the grid needs at least {} processes, but the communicator has {}",
                        processes, available);
    }
    return static_cast<int>(processes);
}

CartesianTopology::CartesianTopology(std::vector<Dimension> dimensions, int own_rank)
    : Topology(its_kind), dimensions_(std::move(dimensions)), strides_(dimensions_.size(), 1) {
    for (int dimension = dimension_count() - 1; dimension > 0; --dimension)
        strides_[dimension - 1] = strides_[dimension] * dimensions_[dimension].extent;
    for (int dimension = 0; dimension < dimension_count(); ++dimension) {
        sources.push_back(shifted(own_rank, dimension, -1));
        sources.push_back(shifted(own_rank, dimension, 1));
    }
    destinations = sources;
}

int CartesianTopology::rank_at(std::span<const int> coordinates) const {
    int rank = 0;
    for (int dimension = 0; dimension < dimension_count(); ++dimension) {
        const int position = landing(coordinates[dimension], dimensions_[dimension]);
        if (position == undefined)
            throw Error(ErrorClass::arg,
                        "coordinate {} is outside dimension {}, which runs from 0 to {} and is not periodic",
                        coordinates[dimension], dimension, dimensions_[dimension].extent - 1);
        rank += position * strides_[dimension];
    }
    return rank;
}

int CartesianTopology::shifted(int rank, int dimension, Count distance) const {
    const int start = coordinate(rank, dimension);
    const int end = landing(start + distance, dimensions_[dimension]);
    return end == undefined ? proc_null : rank + (end - start) * strides_[dimension];
}

GraphTopology::GraphTopology(std::span<const int> edge_ends, std::span<const int> edges, int own_rank)
    : Topology(its_kind), edge_ends_(edge_ends.begin(), edge_ends.end()), edges_(edges.begin(), edges.end()) {
    const std::span<const int> neighbors = neighbors_of(own_rank);
    sources.assign(neighbors.begin(), neighbors.end());
    destinations = sources;
}

std::span<const int> GraphTopology::neighbors_of(int rank) const {
    const int first = rank == 0 ? 0 : edge_ends_[rank - 1];
    return std::span(edges_).subspan(first, edge_ends_[rank] - first);
}

DistributedGraphTopology::DistributedGraphTopology(std::span<const Edge> incoming,
                                                   std::span<const Edge> outgoing, bool is_weighted)
    : Topology(its_kind), weighted(is_weighted) {
    for (const Edge& edge : incoming) {
        sources.push_back(edge.source);
        source_weights.push_back(edge.weight);
    }
    for (const Edge& edge : outgoing) {
        destinations.push_back(edge.destination);
        destination_weights.push_back(edge.weight);
    }
}

}  // namespace methane
