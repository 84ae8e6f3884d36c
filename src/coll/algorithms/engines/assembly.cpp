#include "coll/algorithms/engines/assembly.hpp"

namespace methane::coll::basic {

Assembly::Assembly(const Blocks& blocks, Vector<Range> parts)
    : blocks_(blocks), parts_(std::move(parts)), is_staged_(!find_in_place()), cuts_(measure()) {
    if (!is_staged_) return;
    staging_ = Scratch(cuts_.start(static_cast<int>(parts_.size())));
    whole_ = staging_.buffer();
}

Assembly Assembly::from_rank(const Blocks& blocks, int size, int first) {
    Vector<Range> parts(size);
    for (int part = 0; part < size; ++part) parts[part] = {wrap(Count{first} + part, size), 1};
    return {blocks, std::move(parts)};
}

// Grows `whole_` block by block, for as long as each starts where the last one ends.
bool Assembly::find_in_place() {
    whole_ = blocks_.first.slice(0, 0);
    for (const Range part : parts_) {
        for (int rank = part.first; rank < part.end(); ++rank) {
            const Buffer block = blocks_[rank];
            if (block.count == 0) continue;
            if (whole_.count == 0) whole_.address = block.address;
            if (block.address != whole_.slice(whole_.count, 0).address) return false;
            whole_.count += block.count;
        }
    }
    return true;
}

Cuts Assembly::measure() const {
    Vector<Count> starts;
    starts.reserve(parts_.size() + 1);
    starts.push_back(0);
    for (const Range part : parts_) {
        starts.push_back(starts.back());
        for (int rank = part.first; rank < part.end(); ++rank) starts.back() += length_of(rank);
    }
    return Cuts(std::move(starts));
}

Buffer Assembly::block(int part, int rank) const {
    Count start = cuts_.start(part);
    for (int earlier = parts_[part].first; earlier < rank; ++earlier) start += length_of(earlier);
    return whole_.slice(start, length_of(rank));
}

template <typename Visitor>
void Assembly::for_each_staged(Visitor visit) const {
    if (!is_staged_) return;
    Count start = 0;
    for (const Range part : parts_) {
        for (int rank = part.first; rank < part.end(); ++rank) {
            const Buffer block = blocks_[rank];
            visit(block, whole_.slice(start, block.bytes()));
            start += block.bytes();
        }
    }
}

void Assembly::load() const {
    for_each_staged([](const Buffer& block, const Buffer& staged) { copy(block, staged); });
}

void Assembly::store() const {
    for_each_staged([](const Buffer& block, const Buffer& staged) { copy(staged, block); });
}

}  // namespace methane::coll::basic
