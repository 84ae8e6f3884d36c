// Schedules in which ranks sit on a ring and reach a given distance along it. They suit any size.
#pragma once

#include <algorithm>
#include <bit>

#include "coll/schedules/ranks.hpp"

namespace methane::coll {

// Before round i each rank has heard from the reach(i) ranks that start with itself. In the round it hears
// from the ranks at each multiple of reach(i) below reach(i + 1). The first reach is 1, the last the size.
class Skips {
public:
    // Reach grows by the radix: the dissemination barrier and Bruck's algorithms.
    static Skips dissemination(int size, int radix) {
        Skips skips;
        for (Count reach = 1; reach < size; reach *= radix) skips.reach_.push_back(static_cast<int>(reach));
        skips.reach_.push_back(size);
        return skips;
    }

    // Each reach is half of the next, rounded up (Träff, arXiv 2410.14234). One partner each way per round.
    static Skips circulant(int size) {
        Skips skips;
        for (int halvings = std::bit_width(size - 1U); halvings >= 0; --halvings) {
            skips.reach_.push_back(((size - 1) >> halvings) + 1);
        }
        return skips;
    }

    int rounds() const { return reach_.size() - 1; }
    int reach(int round) const { return reach_[round]; }
    int partners(int round) const { return (reach(round + 1) - 1) / reach(round); }

    // What the round's `partner` tells of, as distances. The first is the distance to the partner itself.
    Range news(int round, int partner) const {
        const int distance = (partner + 1) * reach(round);
        return {distance, std::min(reach(round), reach(round + 1) - distance)};
    }

private:
    BoundedList<int, most_rounds + 1> reach_;
};

// Whom a rank sends to and receives from in step 1 to size - 1 of an exchange with all the others.
struct Partners {
    int to;
    int from;
};

// By XOR, so that both are the same rank, if the size is a power of two; otherwise by shift.
inline Partners pairwise_partners(int rank, int size, int step) {
    if (std::has_single_bit(static_cast<unsigned>(size))) return {rank ^ step, rank ^ step};
    return {wrap(Count{rank} + step, size), wrap(rank - step, size)};
}

// A round-robin tournament of `size` rounds, counted from 0. Each rank meets itself in one of them.
inline int tournament_partner(int rank, int size, int round) { return wrap(round - rank, size); }

// Sparbit (Loch and Koslovski): distances halve, so the most blocks travel the shortest way. At `distance`
// a rank passes on this many blocks: its own and those of every (2 * distance)th rank behind it.
inline int sparbit_blocks(int size, int distance) { return (size - 1 - distance) / distance / 2 + 1; }

// Neighbor exchange (Chen et al.), for an even size: ranks 2i and 2i + 1 swap their blocks in step 0. Then
// each rank turns to its two neighbors by turns, passing on the pair of blocks that it got last.
struct NeighborStep {
    int neighbor;
    Range outgoing, incoming;
};

inline NeighborStep neighbor_exchange_step(int rank, int size, int step) {
    const int mate = rank ^ 1, inward = mate - rank;
    if (step == 0) return {mate, {rank, 1}, {mate, 1}};
    const auto pair_after = [&](int steps) {
        const int ranks_away = steps % 2 == 0 ? steps : -(steps + 1);
        return Range{wrap(Count{rank & ~1} + inward * ranks_away, size), 2};
    };
    return {step % 2 == 0 ? mate : wrap(rank - inward, size), pair_after(step - 1), pair_after(step)};
}

}  // namespace methane::coll
