#include "device/progress.hpp"

#include <sched.h>

#include <thread>

#include "device/answer_forecast.hpp"
#include "device/device.hpp"

namespace methane::device {
namespace {

// Some tens of microseconds: longer than a busy peer takes to answer, and about what a wake-up costs.
constexpr int spins = 2048, network_spins = 256;
constexpr Clock::duration yielding_time = 2ms;

constexpr int idleness_of_a_poll = 512;

std::atomic<int> blocked_waiters{0};

// Lets another rank run. Returns false instead, if the core would go to a process that keeps it.
bool yield_core(Clock::time_point now) {
    shm::CoreVisits& visits = the_device().directory.machine().visits(sched_getcpu());
    if (visits.is_hogged(now)) return false;
    visits.leave(now);
    sched_yield();
    visits.come_back(Clock::now());
    return true;
}

// A thread that finds the lock taken knows that another is making progress there.
bool poll_vci(Vci& vci, bool thorough) {
    const auto poll = [&] [[gnu::always_inline, gnu::flatten]] () { return vci.poll(thorough); };
    const auto run = [&] { return failing_job_on_error(poll); };
    if (!is_concurrent()) return run();
    BiasedLock::Flag* const held = thorough ? vci.lock.lock() : vci.lock.try_lock();
    const BiasedGuard guard(held);
    return held && run();
}

[[gnu::noinline, gnu::flatten]] bool poll_all_vcis(bool thorough) {
    bool happened = false;
    for (const auto& vci : the_device().vcis)
        if (vci->is_in_use.load(std::memory_order_relaxed)) happened |= poll_vci(*vci, thorough);
    return happened;
}

// For a thread that keeps to `own`.
[[gnu::noinline]] bool poll_neglected_vcis(const Vci& own) {
    bool happened = false;
    for (const auto& vci : the_device().vcis)
        if (vci.get() == &own || (vci->is_in_use.load(std::memory_order_relaxed) && !vci->is_looked_after()))
            happened |= poll_vci(*vci, false);
    return happened;
}

bool after_polling(bool happened, Activities::Runner runner) {
    happened |= the_device().activities.run(runner);
    if (happened) the_device().sleepers.wake();
    return happened;
}

bool poll_once(Vci* vci) {
    if (!vci) return after_polling(poll_all_vcis(false), Activities::Runner::user);
    return after_polling(vci->is_others_turn() ? poll_neglected_vcis(*vci) : poll_vci(*vci, false),
                         Activities::Runner::user);
}

// A wait that threw would leave its transfers to write into memory that its caller has taken back.
[[gnu::noinline]] bool is_woken_from(Sleep& sleep) {
    return failing_job_on_error([&] { return !sleep.arm() || sleep.nap(Activities::Runner::user); });
}

int spin_count() {
    const Device& device = the_device();
    return device.is_crowded() ? 0 : device.netmod ? network_spins : spins;
}

}  // namespace

bool poll_everything(Activities::Runner runner) { return after_polling(poll_all_vcis(true), runner); }

[[gnu::flatten]] bool poll(Vci* vci) {
    the_device().helper.note_visit();
    return poll_once(vci);
}

void came_up_empty() {
    constexpr unsigned polls_per_look_at_clock = 256;
    [[gnu::tls_model("initial-exec")]] static constinit thread_local unsigned empty_polls = 0;
    if (++empty_polls % polls_per_look_at_clock == 0) audit_if_due();
    note_idleness(idleness_of_a_poll, diagnosis::Snapshot::State::polling);
    if (the_device().is_crowded() && !yield_core(Clock::now())) std::this_thread::sleep_for(1us);
}

void wake_sleepers() {
    if (running_device) the_device().sleepers.wake();
}

int blocked_threads() { return blocked_waiters.load(std::memory_order_relaxed); }

void admit_threads() { the_device().helper.keep_locks_on(); }

Waiter::Waiter(Vci* vci) : vci_(vci), took_over_(the_device().helper.take_over()), spins_left_(spin_count()) {
    ring_forecast.forget_pause();
    if (spins_left_ > 0) ring_forecast.pause();
}

void Waiter::leave() {
    if (is_blocked_) blocked_waiters.fetch_sub(1, std::memory_order_relaxed);
    delete sleep_;
    if (took_over_) the_device().helper.hand_back();
}

void Waiter::start_over() {
    delete std::exchange(sleep_, nullptr);
    spins_left_ = spin_count();
    yielding_until_ = {};
}

[[gnu::flatten]] void Waiter::step() {
    if (sleep_) [[unlikely]] {
        if (poll_everything(Activities::Runner::user) || audit_if_due() || is_woken_from(*sleep_))
            return start_over();
        if (the_device().junctions.any()) the_device().junctions.look_for_lost_peers();
    } else if (poll_once(vci_)) {
        ring_forecast.note_empty_polls(spin_count() - spins_left_);
        start_over();
    } else if (spins_left_ > 0) {
        --spins_left_;
        note_idleness(1, diagnosis::Snapshot::State::waiting);
        if (!the_device().netmod) cpu_relax();  // a poll of the network is pause enough
    } else {
        yield_or_sleep();
    }
}

[[gnu::noinline]] void Waiter::yield_or_sleep() {
    if (!std::exchange(is_blocked_, true)) blocked_waiters.fetch_add(1, std::memory_order_relaxed);
    note_idleness(idleness_of_a_poll, diagnosis::Snapshot::State::waiting);
    const Clock::time_point now = Clock::now();
    if (yielding_until_ == Clock::time_point()) yielding_until_ = now + yielding_time;
    if (now > yielding_until_ || !yield_core(now)) sleep_ = failing_job_on_error([] { return new Sleep; });
}

}  // namespace methane::device
