// Reduces straight out of the ranks' posts, so that an operand crosses between cores once and is not copied.
#pragma once

#include "coll/algorithms/engines/folding.hpp"
#include "coll/node/runner.hpp"
#include "datatype/pack.hpp"

namespace methane::coll::node {

// The posts of one step, as the operands of a reduction.
struct Operands {
    Board& board;
    Step step;
    int number;        // they are those of the first ranks
    Count part_bytes;  // that this rank expects each post to have
    // Which part of a post is this rank's.
    int part_of_earlier_ranks = 0, part_of_later_ranks = 0;

    std::byte* of(int rank) const {
        const Post post = board.post_of(rank, step);
        board.fitting(rank, post.part_bytes, part_bytes);
        return post.part(rank < board.rank() ? part_of_earlier_ranks : part_of_later_ranks);
    }
};

// Whether the packed form is an array of the elements, which an op can read where it is.
inline bool lies_packed(const ConstBuffer& buffer) {
    return buffer.is_contiguous() && buffer.type->true_lower_bound() == 0;
}

void fold_through_spares(Operands operands, basic::Reduction job);

// result = x0 op (x1 op (x2 op ...)). This rank's operand is the job's input, and not its post.
inline void fold(const Operands& operands, const basic::Reduction& job) {
    const Buffer& result = job.result;
    const int me = operands.board.rank(), last = operands.number - 1;
    if (result.bytes() == 0) return;
    const bool would_overwrite_input = job.input.address == result.address && me < last - 1;
    if (!lies_packed(result) || would_overwrite_input) [[unlikely]]
        return fold_through_spares(operands, job);

    const auto operand = [&](int rank) { return rank == me ? job.input.address : operands.of(rank); };
    const void* partial = operand(last);
    if (last == 0) return copy({partial, result.count, result.type}, result);
    for (int rank = last - 1; rank >= 0; --rank) {
        job.op->combine(operand(rank), partial, result.address, result.count, *result.type);
        partial = result.address;
    }
}

}  // namespace methane::coll::node
