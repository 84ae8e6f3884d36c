#pragma once

#include <deque>

#include "base/concurrency.hpp"
#include "device/activity.hpp"

namespace methane::device {

// The activities under way. Only those that can move are queued, so the blocked ones cost nothing.
class Activities {
public:
    enum class Runner { user, helper };

    // Returns whether it is unfinished after its first step.
    bool launch(Activity& activity);
    void wake(Activity& activity);

    // Gives each queued activity one turn. Returns whether any got somewhere.
    bool run(Runner runner) { return queued_.load(std::memory_order_relaxed) != 0 && run_queue(runner); }
    bool any_for_helper() const { return for_helper_.load(std::memory_order_relaxed) != 0; }
    // Grows whenever run() gets somewhere.
    std::uint32_t moves() const { return moves_.load(std::memory_order_relaxed); }
    void clear();

private:
    bool run_queue(Runner runner);
    Activity::State take_turn(Activity& activity);
    void enqueue(Activity& activity);

    std::atomic<std::size_t> queued_{0};
    std::atomic<int> for_helper_{0};
    std::atomic<std::uint32_t> moves_{0};
    SpinLock lock_;
    std::deque<Activity*> queue_;  // each unfinished activity has one reference that is the device's
};

}  // namespace methane::device
