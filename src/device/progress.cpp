#include "device/progress.hpp"

#include <sched.h>

#include <algorithm>

#include "device/device.hpp"

namespace methane::device {
namespace {

// Some tens of microseconds: longer than a busy peer takes to answer, and about what a wake-up costs.
constexpr int spins = 2048, network_spins = 256;
constexpr Clock::duration yielding_time = 2ms;

// A yield hands a whole time slice to any process that computes on this core, whereas a sleeper gets the core
// back when it is woken. So after a slow yield, some waits go straight to sleep: more of them each time,
// until a long run of yields has been quick.
class YieldHistory {
public:
    bool advises_sleep() {
        const int due = sleeps_due_.load(std::memory_order_relaxed);
        if (due > 0) sleeps_due_.store(due - 1, std::memory_order_relaxed);
        return due > 0;
    }

    void record(Clock::duration length) {
        constexpr int fewest_sleeps = 16, most_sleeps = 4096, long_run = 256;
        const int quick = quick_yields_.load(std::memory_order_relaxed);
        if (length < 1ms)
            return quick_yields_.store(std::min(quick + 1, long_run), std::memory_order_relaxed);
        sleeps_due_ = penalty_ =
            quick == long_run ? fewest_sleeps : std::clamp(2 * penalty_, fewest_sleeps, most_sleeps);
        quick_yields_ = 0;
    }

private:
    // Threads may lose each other's updates, which does no harm.
    std::atomic<int> sleeps_due_{0}, penalty_{0}, quick_yields_{0};
};

constinit YieldHistory yield_history;

// A thread that finds the lock taken knows that another is making progress there.
bool poll_vci(Vci& vci, bool thorough) {
    const auto run = [&] { return failing_job_on_error([&] { return vci.poll(thorough); }); };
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

int spin_count() {
    const Device& device = the_device();
    return device.directory.is_crowded() ? 0 : device.netmod ? network_spins : spins;
}

}  // namespace

bool poll_everything(Activities::Runner runner) { return after_polling(poll_all_vcis(true), runner); }

[[gnu::flatten]] bool poll(Vci* vci) {
    the_device().helper.note_visit();
    return poll_once(vci);
}

void came_up_empty() {
    if (the_device().directory.is_crowded()) sched_yield();
}

void wake_sleepers() {
    if (running_device) the_device().sleepers.wake();
}

Waiter::Waiter(Vci* vci)
    : vci_(vci), took_over_(the_device().helper.take_over()), spins_left_(spin_count()) {}

void Waiter::leave() {
    delete sleep_;
    if (took_over_) the_device().helper.hand_back();
}

void Waiter::start_over() {
    delete std::exchange(sleep_, nullptr);
    spins_left_ = spin_count();
    yielding_since_ = 0;
}

[[gnu::flatten]] void Waiter::step() {
    if (sleep_) [[unlikely]] {
        if (poll_everything(Activities::Runner::user) || !sleep_->arm() || sleep_->nap()) start_over();
    } else if (poll_once(vci_)) {
        start_over();
    } else if (spins_left_ > 0) {
        --spins_left_;
        cpu_relax();
    } else {
        yield_or_sleep();
    }
}

[[gnu::noinline]] void Waiter::yield_or_sleep() {
    const Clock::duration now = Clock::now().time_since_epoch();
    if (yielding_since_ == 0) yielding_since_ = now.count();
    if (yield_history.advises_sleep() || now - Clock::duration(yielding_since_) > yielding_time) {
        sleep_ = new Sleep;
        return;
    }
    sched_yield();
    yield_history.record(Clock::now().time_since_epoch() - now);
}

}  // namespace methane::device
