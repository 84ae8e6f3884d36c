#pragma once

#include "coll/agreement/ledger.hpp"
#include "coll/call.hpp"
#include "coll/collectives.hpp"
#include "device/activity.hpp"

namespace methane::coll {

// A team's unfinished nonblocking calls, oldest first. Each holds a ticket, and has its turn when it is the
// oldest.
class Turns {
public:
    struct Place {
        device::Activity* activity = nullptr;
        std::uint64_t ticket = 0;
        Place *earlier = nullptr, *later = nullptr;
    };

    void join(Place& place);
    void leave(Place& place);

    bool is_idle() const { return now_serving_.load(std::memory_order_acquire) == next_ticket_; }
    const std::atomic<std::uint64_t>& now_serving() const { return now_serving_; }

private:
    SpinLock lock_;
    std::uint64_t next_ticket_ = 0;
    std::atomic<std::uint64_t> now_serving_{0};
    Place* newest_ = nullptr;
};

// What the collectives keep with a team, from its first call on.
//
// Its nonblocking calls have a second state, with their own numbers, boards and netmod communicators. So a
// blocking call never queues behind them. And ranks may order the two forms differently, which the standard
// forbids, but MPICH allows and mpi4py's tests rely on.
class TeamState : public device::Team::Attachment {
public:
    static TeamState& of(device::Team& team) {
        if (!team.collectives) [[unlikely]]
            attach_to(team);
        return static_cast<TeamState&>(*team.collectives);
    }

    TeamState& for_nonblocking_calls() {
        if (!second_) [[unlikely]]
            add_second();
        return *second_;
    }
    TeamState* second() const { return second_.get(); }

    Subteam& ranks(Among among) { return among == Among::all ? *whole_ : whole_->local(); }

    // The remote group knows nothing of the calls inside a local group, so the ledger does not count them.
    // The two states take even and odd tags.
    int next_local_tag() {
        return tags::make(tags::local_series,
                          2 * local_calls_++ + (ledger.is_of_nonblocking_calls() ? 1 : 0));
    }

    // A call in shared memory may never have to wait, and a loop of such calls must not starve the messages
    // that are under way.
    void poll_now_and_then() {
        constexpr unsigned calls_per_poll = 32, calls_per_audit = 32 * calls_per_poll;
        const unsigned calls = add_shared(calls_made_, 1U);
        if (calls % calls_per_poll != 0) [[likely]]
            return;
        device::poll(nullptr);
        if (calls % calls_per_audit == 0) device::audit_if_due();
    }

    Turns turns;
    Ledger ledger;
    const Choice*& last_choice;  // of either state

private:
    static void attach_to(device::Team& team);
    explicit TeamState(device::Team& team);
    explicit TeamState(TeamState* first);
    void add_second();

    CallNumber local_calls_ = 0;
    std::atomic<unsigned> calls_made_{0};  // persistent calls may start on several threads
    const Choice* last_choice_ = nullptr;
    std::unique_ptr<Subteam> whole_;
    std::unique_ptr<TeamState> second_;
};

}  // namespace methane::coll
