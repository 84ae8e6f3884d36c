// What selection may know of a call. All of it is equal on every rank, so all choose alike.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "coll/jobs.hpp"

namespace methane::coll {

// A set of facts. selection/catalog.cpp gives each its name and meaning.
enum class Fact : std::uint32_t {
    none = 0,
    // Of the ranks.
    inter = 1 << 0,
    power_of_two = 1 << 1,
    even_size = 1 << 2,
    shared_memory = 1 << 3,  // all share it; never in the simulator
    crowded = 1 << 4,        // all are on one node, which has fewer cores than ranks
    network = 1 << 5,        // a netmod reaches all of them; never in the simulator
    two_levels = 1 << 6,     // several nodes, and one of them has several ranks
    equal_nodes = 1 << 7,
    consecutive_nodes = 1 << 8,  // each node holds a run of ranks
    // Of the call.
    regular = 1 << 9,            // not a v or w form, nor reduce_scatter
    commutative = 1 << 10,       // also where there is no op
    predefined_op = 1 << 11,     // likewise
    separate_buffers = 1 << 12,  // anything but an alltoall(v, w) in place
    blocking = 1 << 13,
    persistent = 1 << 14,
};

constexpr Fact operator|(Fact a, Fact b) { return Fact(std::uint32_t(a) | std::uint32_t(b)); }
constexpr Fact operator&(Fact a, Fact b) { return Fact(std::uint32_t(a) & std::uint32_t(b)); }
constexpr Fact operator~(Fact facts) { return Fact(~std::uint32_t(facts)); }
constexpr bool includes(Fact facts, Fact wanted) { return (facts & wanted) == wanted; }
constexpr Fact only_if(bool holds, Fact fact) { return holds ? fact : Fact::none; }

class CollectiveSet {
public:
    constexpr CollectiveSet(Collective member) : bits_(1U << static_cast<int>(member)) {}
    constexpr CollectiveSet(std::initializer_list<Collective> members) {
        for (const Collective member : members) bits_ |= CollectiveSet(member).bits_;
    }
    static constexpr CollectiveSet all() {
        CollectiveSet set{Collective::barrier};
        set.bits_ = ~0U;
        return set;
    }
    constexpr CollectiveSet without(CollectiveSet others) const {
        others.bits_ = bits_ & ~others.bits_;
        return others;
    }
    constexpr bool contains(Collective member) const { return bits_ & CollectiveSet(member).bits_; }

private:
    std::uint32_t bits_ = 0;
};

inline constexpr CollectiveSet reductions = {Collective::reduce,         Collective::allreduce,
                                             Collective::reduce_scatter, Collective::reduce_scatter_block,
                                             Collective::scan,           Collective::exscan};
inline constexpr CollectiveSet neighborhoods = {
    Collective::neighbor_allgather, Collective::neighbor_allgatherv, Collective::neighbor_alltoall,
    Collective::neighbor_alltoallv, Collective::neighbor_alltoallw};

struct Shape {
    Collective collective = Collective::barrier;
    Fact facts = Fact::none;
    int ranks = 1, nodes = 1;
    // Of the whole vector in a bcast or a reduction, and else of one block: the mean one in an allgatherv.
    // Zero where some rank lacks it: in other v and w forms, among neighbors, and on inter-communicators.
    Count bytes = 0;

    constexpr bool has(Fact wanted) const { return includes(facts, wanted); }
};

constexpr bool is_regular(Collective collective) {
    using enum Collective;
    constexpr CollectiveSet irregular = {
        gatherv,           scatterv,       allgatherv,          alltoallv,
        alltoallw,         reduce_scatter, neighbor_allgatherv, neighbor_alltoallv,
        neighbor_alltoallw};
    return !irregular.contains(collective);
}

// Where only a block's two ends know its length.
constexpr bool has_private_blocks(Collective collective) {
    using enum Collective;
    return neighborhoods.contains(collective) ||
           CollectiveSet{gatherv, scatterv, alltoallv, alltoallw}.contains(collective);
}

}  // namespace methane::coll
