// What the standard says each block of each rank holds, before and after a call.
#pragma once

#include "simulator/problem.hpp"
#include "simulator/region.hpp"

namespace methane::simulator {

inline bool is_reduction(coll::Collective collective) {
    return coll::Collective::reduce <= collective && collective <= coll::Collective::exscan;
}
inline bool is_among_neighbors(coll::Collective collective) {
    return collective >= coll::Collective::neighbor_allgather;
}

Word combined(Operation operation, Word left, Word right);

// Names a block's data: whose it is, and which of that rank's.
struct Origin {
    int rank;
    int label = 0;
};

class Reference {
public:
    explicit Reference(const Problem& problem)
        : problem_(problem), collective_(problem.collective), size_(problem.placement.ranks()) {}

    // Direction -1 gives the sources, and 1 the destinations.
    std::array<int, 4> neighbors(int rank, int direction) const;

    int blocks_sent(int rank) const;
    int blocks_received(int rank) const;
    // In a reduction, this gives only the length.
    Origin received(int rank, int block) const;
    // Symmetric in rank and label, as an alltoallv in place must be.
    Count words(Origin origin) const;

    static void write(Origin origin, std::span<Word> words);
    // Ask for the ranks in rising order: each result of a scan grows from the one before.
    void write_result(int rank, int block, std::span<Word> words);

private:
    const Problem& problem_;
    coll::Collective collective_;
    int size_;
    std::vector<Word> total_;
    int folded_ = 0;
};

}  // namespace methane::simulator
