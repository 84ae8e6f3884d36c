// Memory that two ranks hand back and forth: whoever has read a post may write its next one in the same
// place.
//
// A post in a rank's own memory costs two transfers per cache line, one to take the line away from the reader
// and one to bring it back. Many processors hand a changed line over outright to the core that reads it, and
// then a baton costs one. Batons need no acknowledgement either. A rank that holds none uses its own memory.
#pragma once

#include <array>
#include <utility>

#include "coll/node/layout.hpp"

namespace methane::coll::node {

// The reader must know which cell to watch, so both ranks keep the same account of who holds which.
class CellBatons {
public:
    explicit CellBatons(Header& header) : cells_{&header.batons[0].cell, &header.batons[1].cell} {}

    // For a step that follows only finished ones. Replaces each rank's cell by a baton, if it posts and has
    // one.
    void pass(std::array<bool, 2> posts, std::array<Cell*, 2>& cells) {
        const bool first_passes = posts[0] && held_by_first_ > 0,
                   second_passes = posts[1] && held_by_first_ < 2;
        if (first_passes) cells[0] = cells_[held_by_first_ - 1];
        if (second_passes) cells[1] = cells_[held_by_first_];
        if (first_passes && second_passes) std::swap(cells_[0], cells_[1]);
        held_by_first_ += int{second_passes} - int{first_passes};
    }

private:
    std::array<Cell*, 2> cells_;  // rank 0's, then rank 1's; those received last are in the middle
    int held_by_first_ = 1;
};

// A cell says where its data is, so a rank need only know which buffers it holds itself.
class BufferBatons {
public:
    BufferBatons(std::byte* start, Count bytes_each, int rank) : start_(start) {
        for (; held_ < per_rank; ++held_) buffers_[held_] = start + (rank * per_rank + held_) * bytes_each;
    }

    bool any() const { return held_ > 0; }
    std::byte* take() { return last_given_ = buffers_[--held_]; }
    // Where the other rank is likely to post next.
    std::byte* last_given() const { return last_given_; }
    // For the data of a post that this rank is through with.
    void keep_if_baton(std::byte* data) {
        if (data >= start_) buffers_[held_++] = data;
    }

private:
    static constexpr int per_rank = 2;  // the step that is being read, and the one posted ahead

    std::byte* start_;  // batons are the last thing on a board
    std::array<std::byte*, 2 * per_rank> buffers_{};
    int held_ = 0;
    std::byte* last_given_ = nullptr;
};

}  // namespace methane::coll::node
