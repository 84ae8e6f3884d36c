// The shortcut of the rows named "slots". A short call between two ranks is over in the time of a few hundred
// instructions, so the general routines would double it. This makes the same single step, and the other rank
// may run either. Whatever is out of the ordinary, such as a long wait or a mismatch, is left to the routine.
#pragma once

#include <algorithm>

#include "coll/node/fold.hpp"

namespace methane::coll::node {

class Pair {
public:
    Pair(Board& board, const Parameters& parameters, const CallId& call)
        : board_(board),
          me_(board.rank()),
          longest_(std::min(parameters.segment, board.longest_part(1))),
          call_(call) {}

    bool run(const Barrier&) { return trade<both_ways>({}, {}); }

    bool run(const Bcast& job) {
        return me_ == job.root ? trade<out>(job.data, {}) : trade<in>({}, job.data);
    }

    bool run(const Scatter& job) {
        if (me_ != job.root) return trade<in>({}, job.receive);
        return trade<out>(job.send[other()], {}, own_block(me_, job));
    }

    bool run(const Gather& job) {
        if (me_ != job.root) return trade<out>(job.send, {});
        return trade<in>({}, job.receive[other()], own_block(me_, job));
    }

    bool run(const Allgather& job) {
        return trade<both_ways>(job.send, job.receive[other()], own_block(me_, job));
    }

    bool run(const Alltoall& job) {
        return trade<both_ways>(job.send[other()], job.receive[other()], own_block(me_, job));
    }

    bool run(const Reduce& job) {
        if (!lies_packed(job.input)) return false;
        if (me_ != job.root) return trade<out>(job.input, {});
        return trade<in>({}, job.result, {}, {job.op, job.input.address});
    }

    bool run(const Allreduce& job) {
        return lies_packed(job.input) &&
               trade<both_ways>(job.input, job.result, {}, {job.op, job.input.address});
    }

    bool run(const ReduceScatter& job) {
        const ConstBuffer outgoing = job.input[other()], own = job.input[me_];
        // The routine's posts all have the length of the longest block.
        if (outgoing.count != own.count || !lies_packed(own)) return false;
        return trade<both_ways>(outgoing, job.result, {}, {job.op, own.address});
    }

    bool run(const Scan& job) {
        if (!lies_packed(job.input)) return false;
        if (me_ == 0)
            return trade<out>(job.input, {},
                              job.is_exclusive() ? OwnBlock{} : OwnBlock{job.input, job.result});
        return trade<in>({}, job.result, {}, {job.is_exclusive() ? nullptr : job.op, job.input.address});
    }

    // On a ring of two ranks, the other is both neighbors.
    bool run(const NeighborExchange& job) {
        const std::span<const int> sources = job.neighbors.sources;
        if (job.receive.layout || !are_all_the_other(sources) ||
            !are_all_the_other(job.neighbors.destinations) ||
            !trade<both_ways>(job.send.first, job.receive.first))
            return false;
        for (int index = 1; index < std::ssize(sources); ++index) copy(job.receive.first, job.receive[index]);
        return true;
    }

private:
    enum Direction { out, in, both_ways };
    // With an op, what comes in is combined with this rank's operand, in rank order.
    struct Fold {
        const Op* op;
        const void* operand;
    };

    int other() const { return 1 - me_; }
    bool are_all_the_other(std::span<const int> ranks) const {
        return !ranks.empty() && std::count(ranks.begin(), ranks.end(), other()) == std::ssize(ranks);
    }

    // The own block is copied while the post travels.
    template <Direction direction>
    [[gnu::always_inline]] bool trade(const ConstBuffer& outgoing, const Buffer& incoming,
                                      const OwnBlock& own = {}, Fold fold = {}) {
        constexpr bool posts = direction != in, reads = direction != out;
        const Count sent = posts ? outgoing.bytes() : 0, expected = reads ? incoming.bytes() : 0;
        const Step step = board_.next_step_;
        if (sent > longest_ || expected > longest_ || (posts && board_.make_room(step, sent, true)))
            return false;
        board_.pass_pair_cells(posts, reads);
        board_.posts_.begin(call_, call_.signature, board_.next_step_++, 1, 0);

        // An op that runs ahead through a long post takes its lines from a rank that is still writing them.
        const bool may_guess = !posts || !fold.op || expected <= 2 * kibibyte;
        std::byte* const likely_place = may_guess ? board_.pair_buffers_.last_given() : nullptr;
        if (posts) post(step, outgoing, sent);
        if (own.sent.count > 0) copy(own.sent, own.room);
        if (reads && !read(step, incoming, expected, fold, likely_place)) [[unlikely]] {
            board_.call_left_by_shortcut_ = call_.number;
            return false;
        }
        board_.finish(step);
        return true;
    }

    [[gnu::always_inline]] void post(Step step, const ConstBuffer& data, Count bytes) {
        Cell* const passed = board_.opening_cells_.own;
        Cell& cell = passed ? *passed : board_.cell_in_seat(me_, step);
        const Post post{board_.claim(cell, step, bytes, true), bytes};
        board_.fill(post.data, data, 0, bytes);
        board_.publish(cell, step, post, {other(), 1});
        board_.forecast_.note_send();
    }

    [[gnu::always_inline]] bool read(Step step, const Buffer& room, Count bytes, Fold fold,
                                     std::byte* likely_place) {
        Cell* const passed = board_.opening_cells_.others;
        Cell& cell = passed ? *passed : board_.cell_in_seat(other(), step);
        const Awaited is_posted{&cell.step, step};
        if (!(board_.is_crowded_ ? is_posted() : board_.forecast_.spin_until(is_posted))) return false;
        if (!board_.posts_.agrees_with(cell)) return false;
        const Post post =
            guessing(board_.post_in(cell), {bytes > Cell::capacity ? likely_place : cell.payload, bytes});
        if (post.part_bytes != bytes) return false;

        if (!fold.op) {
            unpack(room, 0, std::span(post.data, bytes));
        } else if (me_ == 0) {
            fold.op->combine(fold.operand, post.data, room.address, room.count, *room.type);
        } else {
            fold.op->combine(post.data, fold.operand, room.address, room.count, *room.type);
        }
        board_.keep_memory_of(post);
        board_.note_all_finished(step - 1);
        return true;
    }

    // Equal to `post`. But if the guess is right, the processor can fetch the data while the cell is still on
    // its way, since it predicts branches and not addresses.
    static Post guessing(const Post& post, const Post& guess) {
        std::uintptr_t difference =
            (reinterpret_cast<std::uintptr_t>(post.data) ^ reinterpret_cast<std::uintptr_t>(guess.data)) |
            (post.part_bytes ^ guess.part_bytes);
        asm("" : "+r"(difference));  // or the compiler would see that the two are the same
        if (difference == 0) [[likely]]
            return guess;
        asm volatile("");  // and this keeps it a branch
        return post;
    }

    Board& board_;
    int me_;
    Count longest_;
    const CallId& call_;
};

template <typename Job>
[[gnu::flatten]] bool pair_shortcut(Subteam& ranks, const Job& job, const Parameters& parameters,
                                    const CallId& call) {
    Board* const board = ranks.size() == 2 ? BoardState::board_of(ranks) : nullptr;
    return board && fits(*board, job) && Pair(*board, parameters, call).run(job);
}

}  // namespace methane::coll::node
