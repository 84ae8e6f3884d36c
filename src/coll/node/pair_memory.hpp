// Memory that two ranks hand back and forth: whoever has read a post may write its next in the same place.
//
// A post in a rank's own memory costs two transfers per cache line, one to take the line away from the reader
// and one to bring it back. Many processors hand a changed line over outright to the core that reads it, and
// then a post here costs one. It needs no acknowledgement either. A rank that holds none uses its own memory.
#pragma once

#include <array>

#include "coll/node/layout.hpp"

namespace methane::coll::node {

// The reader must know which cell to watch, so both ranks keep track of who holds which.
class PairCells {
public:
    struct Passed {
        Cell *own = nullptr, *others = nullptr;  // null for a rank that does not post, or holds none
    };

    PairCells(Header& header, int rank)
        : cells_{&header.pair_cells[rank].cell, &header.pair_cells[1 - rank].cell} {}

    // For a step that follows only finished ones.
    Passed pass(bool posts, bool other_posts) {
        const Passed passed{posts && held_ > 0 ? cells_[held_ - 1] : nullptr,
                            other_posts && held_ < 2 ? cells_[held_] : nullptr};
        if (passed.own && passed.others) {
            cells_ = {passed.others, passed.own};
        } else {
            held_ += (passed.others ? 1 : 0) - (passed.own ? 1 : 0);
        }
        return passed;
    }

private:
    std::array<Cell*, 2> cells_;  // this rank's, then the other's; those received last are in the middle
    int held_ = 1;
};

// A cell says where its data is, so a rank need only know which buffers it holds itself.
class PairBuffers {
public:
    PairBuffers(std::byte* start, Count bytes_each, int rank) : start_(start) {
        for (; held_ < per_rank; ++held_) buffers_[held_] = start + (rank * per_rank + held_) * bytes_each;
    }

    bool any() const { return held_ > 0; }
    std::byte* take() { return last_given_ = buffers_[--held_]; }
    // Where the other rank is likely to post next.
    std::byte* last_given() const { return last_given_; }
    bool contain(const std::byte* data) const { return data >= start_; }
    // For the data of a post that this rank is through with.
    void keep_if_one(std::byte* data) {
        if (contain(data)) buffers_[held_++] = data;
    }

private:
    static constexpr int per_rank = 2;  // the step that is being read, and the one posted ahead

    std::byte* start_;  // they are the last thing on a board
    std::array<std::byte*, 2 * per_rank> buffers_{};
    int held_ = 0;
    std::byte* last_given_ = nullptr;
};

}  // namespace methane::coll::node
