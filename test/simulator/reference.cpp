#include "simulator/reference.hpp"

#include <algorithm>

namespace methane::simulator {
namespace {

using enum coll::Collective;

Word mixed(std::uint64_t first, std::uint64_t second) {
    const std::uint64_t bits = (first * 0x9E3779B97F4A7C15 + second + 1) * 0xBF58476D1CE4E5B9;
    return static_cast<Word>((bits ^ bits >> 29) * 0x94D049BB133111EB >> 32);
}

// A word is the function x -> ax + b modulo 2^16, with an odd a so that no operand is ever forgotten.
Word composed(Word left, Word right) {
    const Word scale = (left >> 16 | 1) * (right >> 16 | 1),
               shift = (left & 0xFFFF) * (right >> 16 | 1) + right;
    return scale << 16 | (shift & 0xFFFF);
}

}  // namespace

Word combined(Operation operation, Word left, Word right) {
    return operation == Operation::composition ? composed(left, right) : left + right;
}

std::array<int, 4> Reference::neighbors(int rank, int direction) const {
    const auto away = [&](int distance) { return (rank + distance + 3 * size_) % size_; };
    if (problem_.cartesian) return {away(-1), away(1), proc_null, proc_null};
    return {away(direction), away(3 * direction), away(direction), rank};
}

int Reference::blocks_sent(int rank) const {
    switch (collective_) {
        case barrier:
        case bcast: return 0;
        case scatter:
        case scatterv: return rank == problem_.root ? size_ : 0;
        case alltoall:
        case alltoallv:
        case alltoallw:
        case reduce_scatter:
        case reduce_scatter_block: return size_;
        case neighbor_alltoall:
        case neighbor_alltoallv:
        case neighbor_alltoallw: return 4;
        default: return 1;
    }
}

int Reference::blocks_received(int rank) const {
    switch (collective_) {
        case barrier: return 0;
        case gather:
        case gatherv: return rank == problem_.root ? size_ : 0;
        case reduce: return rank == problem_.root;
        case exscan: return rank != 0;
        case allgather:
        case allgatherv:
        case alltoall:
        case alltoallv:
        case alltoallw: return size_;
        default: return is_among_neighbors(collective_) ? 4 : 1;
    }
}

Origin Reference::received(int rank, int block) const {
    switch (collective_) {
        case bcast: return {problem_.root};
        case scatter:
        case scatterv:
        case reduce_scatter:
        case reduce_scatter_block: return {problem_.root, rank};
        case alltoall:
        case alltoallv:
        case alltoallw: return {block, rank};
        case neighbor_allgather:
        case neighbor_allgatherv: return {neighbors(rank, -1)[block]};
        case neighbor_alltoall:
        case neighbor_alltoallv:
        case neighbor_alltoallw: return {neighbors(rank, -1)[block], problem_.cartesian ? block ^ 1 : block};
        default: return {block};
    }
}

Count Reference::words(Origin origin) const {
    const Count per_count = problem_.types == Types::words ? 1 : 2;
    if (coll::is_regular(collective_)) return problem_.count * per_count;
    if (collective_ == reduce_scatter) origin.rank = 0;
    const Word random = mixed(std::min(origin.rank, origin.label), std::max(origin.rank, origin.label));
    return random % (2 * problem_.count + 1) * per_count;
}

void Reference::write(Origin origin, std::span<Word> words) {
    Word word = mixed(origin.rank, origin.label);
    for (Word& place : words) place = word = word * 1664525 + 1013904223;
}

void Reference::write_result(int rank, int block, std::span<Word> words) {
    if (!is_reduction(collective_)) {
        const Origin origin = received(rank, block);
        if (origin.rank == proc_null) return std::fill(words.begin(), words.end(), poison);
        return write(origin, words);
    }
    const bool is_scattered = collective_ == reduce_scatter || collective_ == reduce_scatter_block;
    const int operands = collective_ == scan ? rank + 1 : collective_ == exscan ? rank : size_;
    if (is_scattered) folded_ = 0;
    total_.resize(words.size());
    for (; folded_ < operands; ++folded_) {
        write({folded_, is_scattered ? rank : 0}, words);
        for (std::size_t index = 0; index < words.size(); ++index) {
            total_[index] =
                folded_ == 0 ? words[index] : combined(problem_.operation, total_[index], words[index]);
        }
    }
    std::copy(total_.begin(), total_.end(), words.begin());
}

}  // namespace methane::simulator
