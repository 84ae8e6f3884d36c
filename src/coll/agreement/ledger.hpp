// A rank's record of the collective calls on one team, against which other ranks' messages are judged.
// The team's nonblocking calls have a second ledger, which shares the first one's fate.
//
// After a mismatch that leaves the ranks out of step, the team is revoked: its calls under way end, and they
// and all later ones fail with that mismatch, on every rank.
#pragma once

#include <atomic>
#include <vector>

#include "base/clock.hpp"
#include "base/intrusive_list.hpp"
#include "coll/agreement/mismatch.hpp"
#include "coll/call.hpp"
#include "device/inspection.hpp"

namespace methane::coll {

// A collective's tag is, from the lowest bit up: its branch, the end of its number, and its series.
namespace tags {

inline constexpr int branch_bits = Call::branch_bits, number_bits = 23;
// The other series are the forms. A blocking call never meets the tag of one that is long under way.
inline constexpr int local_series = 3;

constexpr int make(int series, CallNumber number) {
    return (series << number_bits | static_cast<int>(number % (1 << number_bits))) << branch_bits;
}
constexpr int series_of(int tag) { return tag >> (branch_bits + number_bits); }
constexpr bool is_nonblocking(int tag) { return series_of(tag) == static_cast<int>(Form::nonblocking); }
constexpr std::uint16_t era_of(CallNumber number) {
    return static_cast<std::uint16_t>(number >> number_bits);
}

}  // namespace tags

// Shared memory in which ranks can see each other's calls.
class Account {
public:
    // For a rank that is through with it. Compares with the ranks that were through earlier.
    virtual std::optional<Mismatch> close() = 0;

protected:
    ~Account() = default;
};

class Ledger : public ListLinks<Ledger> {
public:
    // Calls with one signature, from `first` up to the next run.
    struct Run {
        CallNumber first;
        CallSignature signature;
    };
    // How far this rank was at some moment.
    struct Progress {
        CallNumber begun;
        bool in_blocking_call;
        bool has_rounds;              // unfinished nonblocking or persistent ones
        CallNumber first_unfinished;  // or an earlier one
        std::uint64_t mark;           // changes as calls begin and end

        bool is_busy() const { return in_blocking_call || has_rounds; }
        bool has_finished(CallNumber number, Form form) const;
    };

    // `calls_served` counts the nonblocking calls that have finished, as have all before them.
    // `first` is null for the team's first ledger, which must outlive the second.
    Ledger(device::Team& its_team, const std::atomic<std::uint64_t>& calls_served, Ledger* first);
    Ledger(const Ledger&) = delete;
    ~Ledger();

    bool is_of_nonblocking_calls() const { return &first_ != this; }

    // The thread that makes a call uses these. A call is the `next()` one until it has begun.
    CallNumber next() const { return position_.load(std::memory_order_relaxed) / 2; }
    const Stamp& enter(CallSignature signature) {
        signature.era = tags::era_of(next());
        const Label label = signature.label();
        if (label != latest_.label) start_run(label);
        return latest_;
    }
    const Stamp& latest() const { return latest_; }
    void begin(bool is_blocking) {
        position_.store(2 * (next() + 1) + (is_blocking ? 1 : 0), std::memory_order_release);
    }
    void end_blocking_call() { position_.store(2 * next(), std::memory_order_release); }

    // Before begin(), or the call would seem to have finished.
    void start_nonblocking_call() {
        const std::uint64_t started = calls_started_.load(std::memory_order_relaxed);
        if (started == calls_served_.load(std::memory_order_relaxed))
            idle_until_.store(next(), std::memory_order_relaxed);
        calls_started_.store(started + 1, std::memory_order_release);
    }

    // Of persistent calls, on any thread.
    void begin_round(CallNumber number);
    void end_round();

    Progress progress() const;
    std::optional<CallSignature> signature_of(CallNumber number) const;
    // The mismatch between one of this rank's calls and another rank's, if the record still shows one.
    std::optional<Mismatch> compare(CallNumber number, const Mismatch::Side& theirs, Difference least) const;
    // What a message shows that nobody had asked for, some time after `progress`.
    std::optional<Mismatch> judge(const device::Unreceived& message, const Progress& progress) const;
    Mismatch::Side side(const device::Envelope& envelope, const CallSignature& signature) const;

    // These two may run under a VCI's lock. A call that has failed goes on, unless that turns out to hang it.
    void note_failure(const Mismatch& mismatch);
    void revoke(const Mismatch& mismatch);
    bool is_revoked() const { return revocation().load(std::memory_order_acquire); }
    const std::atomic<bool>& revocation() const { return first_.is_revoked_; }

    // For a revoked team. Tells the other ranks, and returns whether all its messages have ended.
    bool withdraw();
    Error error();
    bool has_told_program() const;
    // Waits until a call's memory can go, and throws.
    [[noreturn]] void abandon_call();

    void add(Account& account);
    void remove(Account& account);
    void close_accounts();
    // Judges the oldest few unreceived messages of the team's VCI. Returns whether one has revoked the team.
    bool look_around();

    device::Team& team;

private:
    friend class Auditor;

    static constexpr std::size_t most_runs = 64;

    void start_run(const Label& label) {
        latest_.assign(label);
        const Guard guard(lock_);
        if (runs_made_ < most_runs) [[unlikely]]
            add_room_for_run();
        Run& run = runs_[runs_made_++ % most_runs];
        run.first = next();
        run.signature.assign(label);
    }
    [[gnu::noinline]] void add_room_for_run() { runs_.emplace_back(); }
    std::vector<Run> recent_runs(std::size_t most) const;

    std::atomic<std::uint64_t> position_{0};  // twice the calls begun, and one more during a blocking call
    Stamp latest_{{.bytes = -2}};             // at first, that of no call
    Ledger& first_;                           // has the revocation, its cause, and who has been told of it
    std::atomic<bool> is_revoked_{false};
    std::atomic<std::uint64_t> calls_started_{0};
    const std::atomic<std::uint64_t>& calls_served_;
    std::atomic<CallNumber> idle_until_{0};  // no earlier nonblocking call is unfinished

    mutable SpinLock lock_;  // for the members below
    std::vector<Run> runs_;  // a ring
    std::uint64_t runs_made_ = 0;
    int rounds_ = 0;
    std::uint64_t rounds_ended_ = 0;
    CallNumber busy_since_ = 0;       // no round of an earlier call is unfinished
    std::vector<Mismatch> failures_;  // the latest few
    std::unique_ptr<Mismatch> cause_;
    bool has_told_others_ = false, has_told_program_ = false;
    std::vector<Account*> accounts_;

    // Only the auditor touches this.
    struct Watch {
        std::uint64_t mark = 0;
        Clock::time_point since;
        bool has_asked = false, is_enrolled = true;
        Ledger* partner = nullptr;  // the team's other ledger
        std::vector<device::Memo>
            questions;  // in the first ledger, about calls that this rank has yet to begin
    } watch_;
};

}  // namespace methane::coll
