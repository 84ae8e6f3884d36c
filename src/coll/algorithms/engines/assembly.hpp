#pragma once

#include "coll/algorithms/engines/cuts.hpp"
#include "coll/blocks.hpp"

namespace methane::coll::basic {

// The blocks of all ranks end to end, so that many can travel as one message. That is the caller's buffer
// where they lie so already, and otherwise a packed copy.
class Assembly {
public:
    // Each part holds the blocks of a range of ranks, and each rank is in one part.
    Assembly(const Blocks& blocks, Vector<Range> parts);
    // One part for each rank, going round from `first`.
    static Assembly from_rank(const Blocks& blocks, int size, int first);

    const Buffer& whole() const { return whole_; }
    const Cuts& cuts() const { return cuts_; }  // by part
    Buffer block(int part, int rank) const;

    // Copy from and to the caller's blocks, unless `whole` is their own memory.
    void load() const;
    void store() const;

private:
    Count length_of(int rank) const { return is_staged_ ? blocks_[rank].bytes() : blocks_[rank].count; }
    bool find_in_place();
    Cuts measure() const;
    template <typename Visitor>
    void for_each_staged(Visitor visit) const;

    Blocks blocks_;
    Vector<Range> parts_;
    Buffer whole_;
    bool is_staged_;
    Cuts cuts_;
    Scratch staging_;
};

}  // namespace methane::coll::basic
