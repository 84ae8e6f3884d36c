// The process topologies that a communicator can carry. None changes once made, so duplicates share it.
#pragma once

#include <span>
#include <vector>

#include "base/constants.hpp"
#include "base/ref.hpp"

namespace methane {

enum class TopologyKind { none, cartesian, graph, distributed_graph };

struct Topology : RefCounted {
    explicit Topology(TopologyKind which) : kind(which) {}

    const TopologyKind kind;
    // This process's neighbors, in the order of a neighborhood collective's blocks. In a Cartesian topology
    // the two lists are equal: for each dimension the rank below, then the rank above; proc_null past an
    // edge.
    std::vector<int> sources, destinations;
};

// Ranks are laid out in row-major order.
class CartesianTopology : public Topology {
public:
    static constexpr TopologyKind its_kind = TopologyKind::cartesian;

    struct Dimension {
        int extent;
        bool periodic;
    };

    // How many processes such a grid has. Throws if that is more than `available`.
    static int count_processes(std::span<const Dimension> dimensions, int available);

    CartesianTopology(std::vector<Dimension> dimensions, int own_rank);

    const std::vector<Dimension>& dimensions() const { return dimensions_; }
    int dimension_count() const { return static_cast<int>(dimensions_.size()); }
    int coordinate(int rank, int dimension) const {
        return rank / strides_[dimension] % dimensions_[dimension].extent;
    }
    // Periodic dimensions wrap; a coordinate outside any other is an error.
    int rank_at(std::span<const int> coordinates) const;
    // The rank that lies `distance` away along a dimension, or proc_null.
    int shifted(int rank, int dimension, Count distance) const;

private:
    std::vector<Dimension> dimensions_;
    std::vector<int> strides_;
};

// Every process knows the whole graph.
class GraphTopology : public Topology {
public:
    static constexpr TopologyKind its_kind = TopologyKind::graph;

    // `edge_ends[node]` is where that node's neighbors end in `edges`.
    GraphTopology(std::span<const int> edge_ends, std::span<const int> edges, int own_rank);

    const std::vector<int>& edge_ends() const { return edge_ends_; }
    const std::vector<int>& edges() const { return edges_; }
    std::span<const int> neighbors_of(int rank) const;

private:
    std::vector<int> edge_ends_, edges_;
};

// Each process knows only its own edges.
struct DistributedGraphTopology : Topology {
    static constexpr TopologyKind its_kind = TopologyKind::distributed_graph;

    struct Edge {
        int source, destination, weight;
    };

    // Keeps the edges' order. Their weights mean nothing unless `is_weighted`.
    DistributedGraphTopology(std::span<const Edge> incoming, std::span<const Edge> outgoing,
                             bool is_weighted);

    std::vector<int> source_weights, destination_weights;
    bool weighted;
};

}  // namespace methane
