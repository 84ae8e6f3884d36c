// One rank's side of the memory through which a node's ranks run their collectives.
//
// A call is a number of steps. In each, a rank may post once, read the posts of others, and then finishes the
// step. Posts rotate through a rank's cells and pool, so nobody waits for an acknowledgement: a rank looks at
// how far the others are only when it is about to overwrite something.
#pragma once

#include <vector>

#include "coll/node/arena.hpp"
#include "coll/node/batons.hpp"
#include "coll/node/diary.hpp"
#include "coll/schedules/ranks.hpp"
#include "coll/view.hpp"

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

class Board {
public:
    Board(const View& view, const Grant& grant, const Geometry& geometry, int segments);

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_pair() const { return size_ == 2; }
    Range everyone() const { return {0, size_}; }

    // The most that each part of a post may hold, if it has one for every rank or just one. It may be 0.
    Count longest_part(bool one_for_each) const { return one_for_each ? longest_share_ : longest_post_; }

    Diary& diary() { return diary_; }

    // Follows Diary::enter(). Returns the first of a call's steps.
    Step begin(Count steps, unsigned manner = 0) {
        diary_.begin(next_step_, steps, manner);
        return std::exchange(next_step_, next_step_ + steps);
    }
    // The same, for two ranks that read all that the other posts. They can pass batons, and call take_baton()
    // after reading.
    Step begin_as_pair(Count steps, bool posts, bool reads) {
        opening_step_ = next_step_;
        opening_cells_ = {&cell_in_seat(0, next_step_), &cell_in_seat(1, next_step_)};
        cell_batons_.pass(rank_ == 0 ? std::array{posts, reads} : std::array{reads, posts}, opening_cells_);
        return begin(steps);
    }
    Cell& opening_cell(int rank) const { return *opening_cells_[rank]; }
    std::byte* last_baton_given() const { return buffer_batons_.last_given(); }
    void take_baton(const Post& post) { buffer_batons_.keep_if_baton(post.data); }

    // Posting is these three in turn. Repeat make_room() until it asks for no wait. A rank may have one post
    // of an unfinished step out; then only ranks that are behind can hold it up.
    Awaited make_room(Step step, Count bytes, bool as_pair = false) {
        const bool needs_pool = bytes > Cell::capacity && !(as_pair && buffer_batons_.any());
        const Step reused = std::max(step - cells_per_seat, needs_pool ? seek_in_pool(bytes) : 0);
        if (reused <= all_finished_) [[likely]]
            return {};
        return look_for_laggard(reused);
    }
    std::byte* claim(Cell& cell, Step step, Count bytes, bool as_pair = false) {
        if (bytes <= Cell::capacity) return cell.payload;
        return as_pair && buffer_batons_.any() ? buffer_batons_.take() : take_from_pool(step, bytes);
    }
    void publish(Cell& cell, Step step, const Post& post, Range readers) const {
        const bool is_outside = post.data != cell.payload;
        if (is_outside)
            cell.place = static_cast<std::uint32_t>((post.data - memory_) / std::size_t{post_alignment});
        cell.check = diary_.check();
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
        return step == opening_step_ ? *opening_cells_[rank] : cell_in_seat(rank, step);
    }
    Cell& common_cell(Step step) const { return header_of(memory_).common_cells[step % cells_per_seat]; }
    // Once the cell shows the step.
    Post post_in(Cell& cell) const {
        return {cell.length % 2 != 0 ? memory_ + cell.place * post_alignment : cell.payload, cell.length / 2};
    }
    // Likewise. If the poster is out of step with this rank, the wait that it returns ends the call.
    Awaited vet(Witness& witness, int poster, const Cell& cell) {
        if (diary_.agrees_with(cell) || diary_.hear(witness, poster, cell)) [[likely]]
            return {};
        return {&cell.step, ~Step{0}};
    }
    // How much of what was sent has room.
    Count fitting(Witness& witness, int poster, Count sent, Count room) {
        if (sent != room) [[unlikely]]
            diary_.hear_of_length(witness, poster, sent, room);
        return std::min(sent, room);
    }
    Post post_of(int rank, Step step) const { return post_in(cell(rank, step)); }
    // Drops from the front of `sources` this rank and those that have posted. Returns the wait for the next.
    Awaited first_missing(Witness& witness, Range& sources, Step step) {
        for (; sources.size > 0; ++sources.first, --sources.size) {
            if (sources.first == rank_) continue;
            const Cell& posted = cell(sources.first, step);
            if (const Awaited post{&posted.step, step}; !post()) return post;
            if (const Awaited never = vet(witness, sources.first, posted)) return never;
        }
        return {};
    }

    // Counts this rank in. Returns whether it is the last, which must then release the others.
    bool arrive() const;

    void finish(Step step) const {
        seats_[rank_].finished.store(step, std::memory_order_release);
        if (header_of(memory_).stalled.load(std::memory_order_relaxed) != 0) [[unlikely]]
            wake(everyone());
    }
    // For a rank that can tell from the others' posts. That saves it from reading their seats.
    void note_all_finished(Step step) { all_finished_ = std::max(all_finished_, step); }

    // Spins for about as long as a peer in the same call takes to answer. Returns whether that was enough.
    bool wait_briefly(Awaited awaited, int spins) const {
        for (spins = is_crowded_ ? 0 : spins; spins > 0 && !awaited(); --spins) cpu_relax();
        return spins > 0;
    }
    // For blocking calls. It throws if the team is revoked.
    void wait(Awaited awaited) const {
        constexpr int spins = 128;  // a few microseconds, in which nothing else makes progress
        if (!wait_briefly(awaited, spins)) wait_with_progress(awaited);
    }

private:
    Cell& cell_in_seat(int rank, Step step) const { return seats_[rank].cells[step % cells_per_seat]; }

    // Moves the cursor to where `bytes` fit. Returns the last step that used that memory.
    Step seek_in_pool(Count bytes);
    Step last_use_of(Count start, Count bytes) const;
    std::byte* take_from_pool(Step step, Count bytes);
    Awaited look_for_laggard(Step step);
    void wait_with_progress(Awaited awaited) const;
    bool can_a_mate_run() const;

    device::Vci& vci_;
    Lease lease_;
    std::byte* memory_;
    Seat* seats_;
    Diary diary_;
    int rank_, size_;
    Step next_step_, all_finished_;
    Count longest_post_, longest_share_;
    bool is_crowded_, is_stalled_ = false;
    std::vector<device::ProcessId> processes_;
    std::vector<int> mates_;  // the other ranks on this one's CPU, if it is sure to run no others

    std::byte* pool_;
    Count pool_bytes_;
    Count window_ = 0, cursor_ = 0;  // only as much of the pool is touched as the longest post calls for
    std::vector<Step> last_use_;     // by chunk

    CellBatons cell_batons_;
    BufferBatons buffer_batons_;
    Step opening_step_ = 0;  // the first of a pair's latest call, and its cells by rank
    std::array<Cell*, 2> opening_cells_{};
};

}  // namespace methane::coll::node
