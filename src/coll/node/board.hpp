// One rank's side of the memory through which a node's ranks run their collectives.
//
// A call is a number of steps. In each, a rank may post once, read the posts of others, and then finishes the
// step. Posts rotate through a rank's cells and pool, so nobody waits for an acknowledgement: a rank looks at
// how far the others are only when it is about to overwrite something.
#pragma once

#include <optional>
#include <vector>

#include "coll/node/arena.hpp"
#include "coll/node/pair_memory.hpp"
#include "coll/node/post_checker.hpp"
#include "coll/schedules/ranks.hpp"
#include "coll/view.hpp"
#include "datatype/pack.hpp"
#include "device/answer_forecast.hpp"
#include "device/payload_access.hpp"

namespace methane::coll::node {

// Every wait on a board is for a word to reach a step.
struct Awaited {
    const std::atomic<Step>* word = nullptr;  // null if there is nothing to wait for
    Step step = 0;

    explicit operator bool() const { return word != nullptr; }
    bool operator()() const { return word->load(std::memory_order_acquire) >= step; }
};

// Parts of a cache line or more start one, so that two readers never pull on the same line.
inline Count stride_of(Count part_bytes) {
    const Count alignment = part_bytes <= Cell::capacity ? post_alignment : Count{cache_line};
    return (part_bytes + alignment - 1) & -alignment;
}

// What a rank has posted in a step, or the room for it.
struct Post {
    std::byte* data;
    Count part_bytes;

    std::byte* part(int index) const { return data + index * stride_of(part_bytes); }
};

// Suspending a call and resuming it costs about as much as this.
inline constexpr int spins_before_suspending = 24;

class Board {
public:
    Board(const View& view, const Grant& grant, const Geometry& geometry, int segments);

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_pair() const { return size_ == 2; }
    Range everyone() const { return {0, size_}; }

    // The most that each part of a post may hold, if it has one part, one for each other rank, or one for
    // every rank. It may be 0.
    Count longest_part(int parts) const {
        return parts <= 1 ? longest_post_ : parts < size_ ? longest_of_others_ : longest_of_all_;
    }

    // Before a routine. The checker hears of each post that does not agree with its call.
    void enter(CallChecker& checker) { checker_ = &checker; }
    // Returns the first of the call's steps.
    Step begin(Count steps, unsigned manner = 0) {
        posts_.begin(checker_->call, checker_->outgoing(), next_step_, steps, manner);
        return std::exchange(next_step_, next_step_ + steps);
    }

    // For routines in which a rank that reads the other of a pair reads all that it posts. They post with
    // `as_pair`, and call keep_memory_of() after reading.
    struct Start {
        Step first;
        bool has_posted = false;  // a shortcut has done so, and has copied the rank's own block
    };
    Start begin_for(Count steps, bool posts, bool reads) {
        if (!is_pair()) return {begin(steps)};
        if (std::exchange(call_left_by_shortcut_, {}) == checker_->call.number) return {opening_step_, true};
        pass_pair_cells(posts, reads);
        return {begin(steps)};
    }
    bool has_call_left_by_shortcut() const { return call_left_by_shortcut_.has_value(); }
    void keep_memory_of(const Post& post) { pair_buffers_.keep_if_one(post.data); }

    // Posting is these four in turn. Repeat make_room() until it asks for no wait. A rank may have one post
    // of an unfinished step out; then only ranks that are behind can hold it up.
    Awaited make_room(Step step, Count bytes, bool as_pair = false) {
        const bool needs_pool = bytes > Cell::capacity && !(as_pair && pair_buffers_.any());
        const Step reused = std::max(step - cells_per_seat, needs_pool ? seek_in_pool(bytes) : 0);
        if (reused <= all_finished_) [[likely]]
            return {};
        return look_for_laggard(reused);
    }
    std::byte* claim(Cell& cell, Step step, Count bytes, bool as_pair = false) {
        if (bytes <= Cell::capacity) return cell.payload;
        return as_pair && pair_buffers_.any() ? pair_buffers_.take() : take_from_pool(step, bytes);
    }
    // Packs into what was claimed.
    void fill(std::byte* room, const ConstBuffer& data, Count offset, Count bytes) {
        if (bytes >= device::PayloadWriter::shortest && data.is_contiguous() && !pair_buffers_.contain(room))
            return pool_writer_.write(room, std::span(data.data() + offset, bytes));
        pack(data, offset, std::span(room, bytes));
    }
    void publish(Cell& cell, Step step, const Post& post, Range readers) const {
        const bool is_outside = post.data != cell.payload;
        if (is_outside)
            cell.place = static_cast<std::uint32_t>((post.data - memory_) / std::size_t{post_alignment});
        cell.check = posts_.check();
        cell.length = static_cast<std::uint32_t>(post.part_bytes) << 1 | (is_outside ? 1 : 0);
        cell.step.store(step, std::memory_order_release);
        wake(readers);
    }

    void wake(Range ranks) const {
        for (int rank = ranks.first; rank < ranks.end(); ++rank) {
            if (rank != rank_) device::wake(processes_[rank]);
        }
    }

    Cell& cell(int rank, Step step) const {
        Cell* const passed = step != opening_step_ ? nullptr
                             : rank == rank_       ? opening_cells_.own
                                                   : opening_cells_.others;
        return passed ? *passed : cell_in_seat(rank, step);
    }
    Cell& common_cell(Step step) const { return header_of(memory_).common_cells[step % cells_per_seat]; }
    // Once the cell shows the step.
    Post post_in(Cell& cell) const {
        return {cell.length % 2 != 0 ? memory_ + cell.place * post_alignment : cell.payload, cell.length / 2};
    }
    // Likewise. If the poster is out of step with this rank, the wait that it returns ends the call.
    Awaited check_post(int poster, const Cell& cell) {
        if (posts_.agrees_with(cell) || posts_.compare(*checker_, poster, cell)) [[likely]]
            return {};
        return {&cell.step, ~Step{0}};
    }
    // How much of what was sent has room.
    Count fitting(int poster, Count sent, Count room) {
        if (sent != room) [[unlikely]]
            posts_.compare_lengths(*checker_, poster, sent, room);
        return std::min(sent, room);
    }
    Post post_of(int rank, Step step) const { return post_in(cell(rank, step)); }
    // Drops from the front of `sources` this rank and those that have posted. Returns the wait for the next.
    Awaited first_missing(Range& sources, Step step) {
        for (; sources.size > 0; ++sources.first, --sources.size) {
            if (sources.first == rank_) continue;
            const Cell& posted = cell(sources.first, step);
            if (const Awaited post{&posted.step, step}; !post()) return post;
            if (const Awaited never = check_post(sources.first, posted)) return never;
        }
        return {};
    }

    // Counts this rank in. Returns whether it is the last, which must then release the others.
    bool arrive() const;

    void finish(Step step) const {
        own_seat_.finished.store(step, std::memory_order_release);
        if (header_of(memory_).stalled.load(std::memory_order_relaxed) != 0) [[unlikely]]
            wake(everyone());
    }
    // For a rank that can tell from the others' posts. That saves it from reading their seats.
    void note_all_finished(Step step) { all_finished_ = std::max(all_finished_, step); }

    // Spins for about as long as a peer in the same call takes to answer. Returns whether that was enough.
    bool wait_briefly(Awaited awaited, int spins) const {
        if (is_crowded_) return awaited();
        for (; spins > 0 && !awaited(); --spins) cpu_relax();
        return spins > 0;
    }
    // For blocking calls. It throws if the team is revoked.
    void wait(Awaited awaited) const {
        constexpr int spins = 128;  // a few microseconds, in which nothing else makes progress
        if (!wait_briefly(awaited, spins)) wait_with_progress(awaited);
    }

private:
    friend class Pair;

    void pass_pair_cells(bool posts, bool reads) {
        opening_step_ = next_step_;
        opening_cells_ = pair_cells_.pass(posts, reads);
    }
    Cell& cell_in_seat(int rank, Step step) const { return seats_[rank].cells[step % cells_per_seat]; }

    // Moves the cursor to where `bytes` fit. Returns the last step that used that memory.
    Step seek_in_pool(Count bytes);
    void look_at_seats();
    Step last_use_of(Count start, Count bytes) const;
    std::byte* take_from_pool(Step step, Count bytes);
    Awaited look_for_laggard(Step step);
    void wait_with_progress(Awaited awaited) const;
    bool can_a_cpu_sharer_run() const;

    device::Vci& vci_;
    Lease lease_;
    std::byte* memory_;
    Seat* seats_;
    Seat& own_seat_;
    PostChecker posts_;
    CallChecker* checker_ = nullptr;
    int rank_, size_;
    Step next_step_, all_finished_;
    Count longest_post_, longest_of_others_, longest_of_all_;
    bool is_crowded_, is_stalled_ = false;
    std::vector<device::ProcessId> processes_;
    std::vector<int> cpu_sharers_;  // the other ranks on this one's CPU, if it is sure to run no others

    std::byte* pool_;
    Count pool_bytes_;
    Count window_ = 0, cursor_ = 0;  // only as much of the pool is touched as the longest post calls for
    std::vector<Step> last_use_;     // by chunk
    device::PayloadWriter pool_writer_;

    PairCells pair_cells_;
    PairBuffers pair_buffers_;
    Step opening_step_ = 0;  // the first of a pair's latest call
    PairCells::Passed opening_cells_;
    std::optional<CallNumber> call_left_by_shortcut_;
    device::AnswerForecast forecast_;
};

}  // namespace methane::coll::node
