// Synchronisation. A call that opens an epoch waits until its targets may be accessed, so operations never
// queue. One that closes an epoch waits until its own operations have taken effect before it tells anyone,
// unless the news goes in line behind them, through the messenger.
#include <algorithm>

#include "coll/collectives.hpp"
#include "device/explanation.hpp"
#include "device/progress.hpp"
#include "rma/messenger.hpp"
#include "rma/native.hpp"
#include "rma/window.hpp"

namespace methane::rma {
namespace {

using device::Lane;

[[noreturn]] void throw_out_of_turn(const char* sentence) {
    throw Error(ErrorClass::rma_sync, "{}", sentence);
}

bool all_done(const PooledVector<device::RequestPtr>& requests) {
    return std::all_of(requests.begin(), requests.end(), [](const auto& request) { return request->done(); });
}

// Most holders are about to release the lock, and need its cache line for that.
template <typename Condition>
bool is_granted_soon(const Condition& is_granted) {
    [[gnu::tls_model("initial-exec")]] static constinit thread_local device::AnswerForecast forecast;
    forecast.note_send();
    return forecast.spin_until(is_granted);
}

template <typename Wait>
void wait_for_lock(const device::Team& team, int rank, Wait wait) {
    const device::Purpose purpose([&](device::Explanation& explanation) {
        explanation.rank_of(team, rank, "for the lock of",
                            "a rank must not wait for another while it holds a lock that the other needs");
    });
    wait();
}

}  // namespace

// Checks

// A fence may as well have been the last one, so it opens an epoch only if an operation follows.
void Window::admit(int rank) {
    if (epoch() == Epoch::unused_fence || epoch() == Epoch::used_fence) return set_epoch(Epoch::used_fence);
    if (epoch() == Epoch::start)
        throw Error(ErrorClass::rma_sync, "rank {} is not in the group given to MPI_Win_start", rank);
    throw Error(ErrorClass::rma_sync,
                "no epoch is open on rank {}; call MPI_Win_fence, MPI_Win_start or MPI_Win_lock first", rank);
}

void Window::throw_not_locked(int rank) {
    throw Error(ErrorClass::rma_sync, "this process has not locked rank {} of the window", rank);
}

void Window::require_no_access_epoch() const {
    switch (epoch()) {
        case Epoch::none:
        case Epoch::unused_fence: return;
        case Epoch::start: throw_out_of_turn("an epoch is open; end it with MPI_Win_complete first");
        case Epoch::locks: throw_out_of_turn("a rank is locked; call MPI_Win_unlock first");
        case Epoch::used_fence:
            throw_out_of_turn("operations have followed a fence; call MPI_Win_fence first");
        case Epoch::lock_all: throw_out_of_turn("all ranks are locked; call MPI_Win_unlock_all first");
    }
}

void Window::require_not_posted() const {
    if (completions_) throw_out_of_turn("an exposure epoch is open; end it with MPI_Win_wait first");
}

void Window::require_posted() const {
    if (!completions_) throw_out_of_turn("no exposure epoch is open; call MPI_Win_post first");
}

void Window::require_no_epoch() const {
    require_no_access_epoch();
    require_not_posted();
}

PooledVector<int> Window::ranks_of(const device::ProcessMap& group) const {
    PooledVector<int> ranks(group.size());
    for (int member = 0; member < group.size(); ++member) {
        ranks[member] = team_->members().rank_of(group[member]);
        if (ranks[member] == undefined)
            throw Error(ErrorClass::group, "rank {} of the group is not in the window", member);
    }
    return ranks;
}

// Completion

void Window::start_native_flushes(std::span<const int> ranks) {
    if (!native_) return;
    for (const int rank : ranks) native_->start_flush(rank);
}

void Window::wait_for_operations(std::span<const int> ranks, bool locally) {
    if (!messenger_) return;
    if (!locally) start_native_flushes(ranks);
    for (const int rank : ranks) {
        if (native_) native_->wait_for(rank);
        messenger_->wait_for(rank, locally);
    }
}

void Window::wait_for_native_operations(int rank) {
    if (!native_) return;
    native_->start_flush(rank);
    native_->wait_for(rank);
}

// It pays where messages carry the short operations. A dynamic window's origins must wait to hear of
// refusals.
bool Window::ends_epochs_in_line(int rank) const {
    if (targets_[rank].control) return flavor_ == Flavor::create && rank != team_->rank();
    return flavor_ != Flavor::dynamic && !(native_ && native_->pays_for(1));
}

// The caller must still wait until the operations have let go of their buffers.
void Window::end_epoch_in_line(int rank) {
    wait_for_native_operations(rank);
    messenger_->end_epoch(rank);
}

void Window::wait_for_end_of_epoch(int origin) {
    const device::Purpose purpose([&](device::Explanation& explanation) {
        explanation.rank_of(*team_, origin, "for the end of an epoch of",
                            "each rank must end the epochs that others wait for");
    });
    device::wait_until(&team_->vci(), [&] { return messenger_->has_ended_epoch(origin); });
}

// Comes last in a call, so that the call has done its work even if it fails.
void Window::report_refusals(std::span<const int> ranks) {
    if (flavor_ != Flavor::dynamic) return;
    for (const int rank : ranks) messenger_->report_refusal(rank);
}

void Window::finish(std::span<const int> ranks, bool locally) {
    wait_for_operations(ranks, locally);
    report_refusals(ranks);
}

// Programs spin on flushes and syncs while they wait for another rank, which may need this one's progress or
// its core.
void Window::poll() {
    calls_until_poll_.store(messenger_ ? 16 : 512, std::memory_order_relaxed);
    if (!device::poll(&team_->vci())) device::came_up_empty();
}

// Fence

// A few ranks on one node count their arrivals in one cache line, which needs no setting up.
void Window::barrier() {
    constexpr int most_on_one_line = 16;
    if (!is_on_one_node() || size_ > most_on_one_line) return coll::barrier(*team_);
    std::atomic<std::uint64_t>& arrivals = targets_[0].control->arrivals;
    const std::uint64_t all = expected_arrivals_ += size_;
    if (++arrivals == all) {
        for (const device::ProcessId process : neighbors_) device::wake(process);
        return;
    }
    const auto all_have_come = [&] { return arrivals.load(std::memory_order_acquire) >= all; };
    if (!messenger_ && !device::is_crowded(*team_)) {
        barrier_forecast_.note_send();
        if (barrier_forecast_.spin_until(all_have_come)) return poll_now_and_then();
    }
    const device::Purpose purpose(
        [this](device::Explanation& explanation) { explanation.collective(*team_, "barrier", ""); });
    device::wait_until(&team_->vci(), all_have_come);
}

void Window::fence(unsigned assertions) {
    if (epoch() != Epoch::used_fence) require_no_access_epoch();
    require_not_posted();
    // With a third rank, the next epoch's operations could overtake that one's at their target.
    // On one node, an answer in the slot and a barrier take less time than the messages.
    if (const int other = 1 - team_->rank(); size_ == 2 && !is_on_one_node() && ends_epochs_in_line(other)) {
        messenger_->expect_end_of_epoch(other);
        end_epoch_in_line(other);
        wait_for_end_of_epoch(other);
        wait_for_operations(all_ranks_, true);
    } else if (size_ == 2 && messenger_) {
        // A put in the slot need not have been answered: its target is sure to find it after the barrier.
        const int own = team_->rank();
        wait_for_operations(
            messenger_->has_only_put_in_slot(other) ? std::span(&own, 1) : std::span<const int>(all_ranks_),
            false);
        barrier();
        messenger_->serve_slot_of(other);
        wait_for_operations(all_ranks_, false);
    } else {
        wait_for_operations(all_ranks_, false);
        barrier();
    }
    set_epoch(assertions & assertion::no_succeed ? Epoch::none : Epoch::unused_fence);
    report_refusals(all_ranks_);
}

// Post, start, complete and wait

void Window::post(const device::ProcessMap& origins, unsigned assertions) {
    require_not_posted();
    if (epoch() == Epoch::used_fence) require_no_access_epoch();
    const PooledVector<int> ranks = ranks_of(origins);
    if (epoch() == Epoch::unused_fence) set_epoch(Epoch::none);
    completions_.emplace();
    origins_in_line_.clear();
    for (const int rank : ranks) {
        if (ends_epochs_in_line(rank)) {
            origins_in_line_.push_back(rank);
            messenger_->expect_end_of_epoch(rank);
        } else {
            completions_->push_back(device::start_receive(*team_, {}, {rank, complete_tag, Lane::one_sided}));
        }
        if (assertions & assertion::no_check) continue;
        // A post must not block, and a send that is out of credit waits for its receive.
        if (device::RequestPtr notice = device::start_send(*team_, {}, {rank, post_tag, Lane::one_sided}))
            completions_->push_back(std::move(notice));
    }
}

void Window::start(const device::ProcessMap& targets, unsigned assertions) {
    require_no_access_epoch();
    started_ = ranks_of(targets);
    set_epoch(Epoch::start);
    for (const int rank : started_) {
        device::Status status;
        if (!(assertions & assertion::no_check))
            device::receive(*team_, {}, {rank, post_tag, Lane::one_sided}, status);
        targets_[rank].hold.store(Hold::started, std::memory_order_relaxed);
    }
}

void Window::complete() {
    if (epoch() != Epoch::start) throw_out_of_turn("no access epoch is open; call MPI_Win_start first");
    start_native_flushes(started_);
    for (const int rank : started_)
        if (ends_epochs_in_line(rank)) end_epoch_in_line(rank);
    for (const int rank : started_) {
        wait_for_operations({&rank, 1}, ends_epochs_in_line(rank));
        if (!ends_epochs_in_line(rank)) device::send(*team_, {}, {rank, complete_tag, Lane::one_sided});
        targets_[rank].hold.store(Hold::none, std::memory_order_relaxed);
    }
    set_epoch(Epoch::none);
    report_refusals(started_);
}

void Window::wait() {
    require_posted();
    for (const device::RequestPtr& completion : *completions_) device::wait(*completion);
    for (const int origin : origins_in_line_) wait_for_end_of_epoch(origin);
    completions_.reset();
}

bool Window::test() {
    require_posted();
    device::poll(&team_->vci());
    const auto has_ended = [&](int origin) { return messenger_->has_ended_epoch(origin); };
    if (!all_done(*completions_) || !std::ranges::all_of(origins_in_line_, has_ended)) {
        device::came_up_empty();
        return false;
    }
    completions_.reset();
    return true;
}

// Locks

void Window::acquire_locks(std::span<const int> ranks, LockType type) {
    for (const int rank : ranks) {
        if (Control* control = targets_[rank].control) {
            EpochLock::Claim claim(control->epoch_lock, type);
            const auto is_granted = [&] { return claim.try_acquire(); };
            if (is_granted() || (!device::is_crowded(*team_) && is_granted_soon(is_granted))) continue;
            wait_for_lock(*team_, rank, [&] { device::wait_until(&team_->vci(), is_granted); });
        } else {
            messenger_->lock(rank, type);
        }
    }
    for (const int rank : ranks)
        if (!targets_[rank].control) wait_for_lock(*team_, rank, [&] { messenger_->wait_for_grant(rank); });
}

void Window::release_locks(std::span<const int> ranks, Hold hold) {
    start_native_flushes(ranks);
    // A target on another node serves an unlock after the earlier requests, which saves a round trip.
    for (const int rank : ranks) {
        const bool is_in_line = hold != Hold::unchecked && !targets_[rank].control;
        is_in_line ? wait_for_native_operations(rank) : wait_for_operations({&rank, 1}, false);
    }
    complete_mapped();
    if (hold == Hold::unchecked) return;
    const LockType type = hold == Hold::shared ? LockType::shared : LockType::exclusive;
    for (const int rank : ranks) {
        if (Control* control = targets_[rank].control) {
            control->epoch_lock.release(type, neighbors_);
        } else {
            messenger_->unlock(rank, type);
        }
    }
    // Or a lock with MPI_MODE_NOCHECK, or the end of the window, could overtake the release.
    if (!is_on_one_node()) wait_for_operations(ranks, false);
}

void Window::lock(LockType type, int rank, unsigned assertions) {
    std::atomic<Hold>& hold = target(rank).hold;
    const bool is_checked = !(assertions & assertion::no_check);
    {
        const Guard guard(epoch_lock_);
        if (epoch() != Epoch::locks) require_no_access_epoch();
        if (hold != Hold::none)
            throw Error(ErrorClass::rma_sync, "this process has locked rank {} of the window already", rank);
        hold.store(is_checked ? Hold::claimed : Hold::unchecked, std::memory_order_relaxed);
        ++locks_;
        set_epoch(Epoch::locks);
    }
    if (!is_checked) return;
    acquire_locks({&rank, 1}, type);
    hold.store(type == LockType::shared ? Hold::shared : Hold::exclusive, std::memory_order_relaxed);
}

void Window::unlock(int rank) {
    std::atomic<Hold>& hold = target(rank).hold;
    if (epoch() == Epoch::lock_all) require_no_access_epoch();
    if (hold < Hold::unchecked) throw_not_locked(rank);
    release_locks({&rank, 1}, hold);
    {
        const Guard guard(epoch_lock_);
        hold.store(Hold::none, std::memory_order_relaxed);
        if (--locks_ == 0) set_epoch(Epoch::none);
    }
    report_refusals({&rank, 1});
}

void Window::lock_all(unsigned assertions) {
    require_no_access_epoch();
    hold_on_all_ = assertions & assertion::no_check ? Hold::unchecked : Hold::shared;
    if (hold_on_all_ == Hold::shared) acquire_locks(all_ranks_, LockType::shared);
    set_epoch(Epoch::lock_all);
}

void Window::unlock_all() {
    if (epoch() != Epoch::lock_all) throw_out_of_turn("MPI_Win_lock_all has not been called");
    release_locks(all_ranks_, hold_on_all_);
    set_epoch(Epoch::none);
    report_refusals(all_ranks_);
}

void Window::flush_all(bool locally) {
    if (epoch() != Epoch::lock_all && epoch() != Epoch::locks)
        throw_out_of_turn("this process has locked no rank of the window");
    complete_mapped();
    finish(all_ranks_, locally);
}

}  // namespace methane::rma
