// Polling and waiting. None of it may be called under a lock or from Activity::advance().
#pragma once

#include "base/clock.hpp"
#include "device/purpose.hpp"
#include "device/request.hpp"

namespace methane::device {

class Sleep;

// For tests and probes: one look at `vci` (if null, at all of them), and in time at everything else.
// Returns whether anything happened.
bool poll(Vci* vci);

// For a test or probe that found nothing. Programs call those in loops, so on a crowded machine this lets
// another rank run.
void came_up_empty();

// One wait: it spins, then yields, then sleeps, and starts over whenever something happens.
class Waiter {
public:
    explicit Waiter(Vci* vci);
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() {
        if (sleep_ || took_over_ || is_blocked_) leave();
    }

    // Makes progress, or lets time pass. Check the condition between calls.
    void step();
    // For a caller that sees for itself that things are moving: goes back to spinning.
    void start_over();

private:
    void yield_or_sleep();
    void leave();

    Vci* vci_;
    bool took_over_;
    bool is_blocked_ = false;
    int spins_left_ = 0;
    Clock::time_point yielding_until_;
    Sleep* sleep_ = nullptr;  // owned
};

// Whatever makes `ready` true must be progress here, or be followed by wake_sleepers() or device::wake().
template <typename Condition>
void wait_until(Vci* vci, Condition&& ready) {
    if (ready()) return;
    Waiter waiter(vci);
    do {
        waiter.step();
    } while (!ready());
}

inline void wait(const Request& request) {
    if (request.done()) return;
    const Purpose purpose([&request](Explanation& explanation) { request.explain(explanation); });
    wait_until(request.vci(), [&] { return request.done(); });
}

// How many threads are in a wait that has outlasted its spin.
int blocked_threads();

// From now on several threads may call at once, though the device was started for one. It keeps its one VCI.
void admit_threads();

// Makes this process's sleeping threads check their conditions. Cheap when there are none.
void wake_sleepers();

}  // namespace methane::device
