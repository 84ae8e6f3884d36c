#include "coll/node/board.hpp"

#include <algorithm>

namespace methane::coll::node {
namespace {

Count chunks_for(std::uint64_t bytes) { return static_cast<Count>((bytes + pool_chunk - 1) / pool_chunk); }
Count whole_lines(Count bytes) { return bytes & -Count{cache_line}; }

std::vector<int> cpu_sharers_of(int rank, const std::vector<device::ProcessId>& processes) {
    if (std::ssize(processes) != device::own_job_size()) return {};
    std::vector<int> cpu_sharers;
    for (int other = 0; other < std::ssize(processes); ++other) {
        const int cpu = device::only_cpu_of(processes[other]);
        if (cpu < 0) return {};
        if (other != rank && cpu == device::only_cpu_of(processes[rank])) cpu_sharers.push_back(other);
    }
    return cpu_sharers;
}

}  // namespace

Board::Board(const View& view, const Grant& grant, const Geometry& geometry, int segments)
    : vci_(view.call().team()->vci()),
      lease_(grant),
      memory_(lease_.memory()),
      seats_(seats_of(memory_)),
      own_seat_(seats_[view.rank()]),
      posts_(view, memory_, grant.first_step),
      rank_(view.rank()),
      size_(view.size()),
      next_step_(grant.first_step),
      all_finished_(grant.first_step - 1),
      longest_post_(whole_lines(geometry.pool_bytes / segments)),
      longest_of_others_(whole_lines(longest_post_ / std::max(size_ - 1, 1))),
      longest_of_all_(whole_lines(longest_post_ / size_)),
      is_crowded_(device::is_crowded(*view.call().team())),
      processes_(size_),
      pool_(memory_ + geometry.pool_start(rank_)),
      pool_bytes_(geometry.pool_bytes),
      last_use_(chunks_for(pool_bytes_)),
      pair_cells_(header_of(memory_), rank_ % 2),
      pair_buffers_(memory_ + geometry.pool_start(size_), longest_post_, rank_ % 2) {
    for (int rank = 0; rank < size_; ++rank) processes_[rank] = view.process(rank);
    if (is_crowded_) cpu_sharers_ = cpu_sharers_of(rank_, processes_);
}

// A window of four posts and four chunks always has room for a post beside the one before it.
Step Board::seek_in_pool(Count bytes) {
    constexpr Count posts_per_window = 8, least_window = 4 * pool_chunk;
    window_ = std::min(std::max({window_, least_window, posts_per_window * bytes}), pool_bytes_);
    // Starting over as soon as possible keeps to pages that all ranks have mapped and cached. On a crowded
    // node, whose ranks share caches, that is worth a look at how far they are.
    if (is_crowded_ && bytes >= pool_chunk && last_use_of(0, bytes) > all_finished_) look_at_seats();
    if (cursor_ + bytes > window_ || last_use_of(0, bytes) <= all_finished_) cursor_ = 0;
    return last_use_of(cursor_, bytes);
}

// A chunk that `start` is inside does not count: it was free when the cursor entered it.
Step Board::last_use_of(Count start, Count bytes) const {
    Step latest = 0;
    for (Count chunk = chunks_for(start); chunk < chunks_for(start + bytes); ++chunk)
        latest = std::max(latest, last_use_[chunk]);
    return latest;
}

std::byte* Board::take_from_pool(Step step, Count bytes) {
    const Count start = std::exchange(cursor_, cursor_ + whole_lines(bytes + cache_line - 1));
    for (Count chunk = start / pool_chunk; chunk < chunks_for(cursor_); ++chunk) last_use_[chunk] = step;
    return pool_ + start;
}

void Board::look_at_seats() {
    Step least = next_step_;
    for (int rank = 0; rank < size_; ++rank)
        least = std::min(least, seats_[rank].finished.load(std::memory_order_acquire));
    note_all_finished(least);
}

// While a rank is stalled, whoever finishes a step wakes the others. It stays so until it finds room here.
Awaited Board::look_for_laggard(Step step) {
    Awaited laggard;
    Step least = next_step_;
    for (int rank = 0; rank < size_ && !laggard; ++rank) {
        least = std::min(least, seats_[rank].finished.load(std::memory_order_acquire));
        if (least < step) laggard = {&seats_[rank].finished, step};
    }
    if (!laggard) all_finished_ = least;
    if (is_stalled_ != bool(laggard)) header_of(memory_).stalled.fetch_add(laggard ? 1 : -1);
    is_stalled_ = bool(laggard);
    return laggard;
}

bool Board::arrive() const {
    std::atomic<int>& arrived = header_of(memory_).arrived;
    if (arrived.fetch_add(1, std::memory_order_acq_rel) + 1 < size_) return false;
    arrived.store(0, std::memory_order_relaxed);
    return true;
}

bool Board::can_a_cpu_sharer_run() const {
    return std::any_of(cpu_sharers_.begin(), cpu_sharers_.end(), [&](int rank) {
        const Seat& seat = seats_[rank];
        const std::uint64_t word = seat.awaited_word.load(std::memory_order_relaxed);
        return word == 0 || Awaited{reinterpret_cast<const std::atomic<Step>*>(memory_ + word),
                                    seat.awaited_step.load(std::memory_order_relaxed)}();
    });
}

// Yielding to ranks that are stuck too only costs context switches, so the last rank of a CPU to get stuck
// keeps it for a while.
void Board::wait_with_progress(Awaited awaited) const {
    const auto is_over = [&] {
        if (posts_.log.revocation.is_revoked()) [[unlikely]]
            posts_.log.revocation.abandon_call();
        return awaited();
    };
    if (cpu_sharers_.empty()) return device::wait_until(&vci_, is_over);
    constexpr int most_spins = 1000;
    own_seat_.awaited_step.store(awaited.step, std::memory_order_relaxed);
    own_seat_.awaited_word.store(reinterpret_cast<const std::byte*>(awaited.word) - memory_,
                                 std::memory_order_relaxed);
    device::Waiter waiter(&vci_);
    for (int spins = 0; !is_over();) {
        if (spins < most_spins && !can_a_cpu_sharer_run()) {
            ++spins;
            cpu_relax();
        } else if (!awaited()) {
            waiter.step();
        }
    }
    own_seat_.awaited_word.store(0, std::memory_order_relaxed);
}

}  // namespace methane::coll::node
