#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "base/concurrency.hpp"

namespace methane::device {

// The thread that makes progress while the application computes.
//
// A call that leaves work pending hands over, and a wait takes over again. Both are a store or two: the
// helper is not woken, but looks in now and then, and steps in only when the application has stopped polling.
// It may touch the library only while it is on duty, so a single-threaded program needs no locks the rest of
// the time.
class Helper {
public:
    void keep_locks_on();
    bool keeps_locks_on() const { return locks_stay_on_; }
    // For a netmod that keeps sent data, and does not say when. The helper is then on duty outside all waits,
    // and polls at each look.
    void mind_network();
    // It takes no lock, so exit() may call it from anywhere.
    void stop_minding_network() { minds_network_ = false; }
    void stop();
    // After stop(): the thread starts again when it is needed.
    void revive();
    // Whether it is inside the library at this moment.
    bool is_serving() { return !std::unique_lock(serving_, std::try_to_lock); }

    // Not to be called under a Guard of the device.
    void hand_over() {
        if (!on_duty_.load(std::memory_order_relaxed)) begin_duty();
    }
    // Returns whether it was on duty. If so, call hand_back() at the end of the wait.
    bool take_over() { return on_duty_.load(std::memory_order_relaxed) && end_duty(); }
    void hand_back();

    // The application has made progress itself.
    void note_visit() {
        if (on_duty_.load(std::memory_order_relaxed)) count_visit();
    }

private:
    void begin_duty();
    bool end_duty();
    void count_visit() { visits_.store(visits() + 1, std::memory_order_relaxed); }
    std::uint32_t visits() const { return visits_.load(std::memory_order_relaxed); }

    void run();
    bool application_is_away();
    bool serve();
    // Returns false when the thread is to end.
    bool rest(Clock::duration length);
    void park();

    std::atomic<bool> on_duty_{false};
    std::atomic<bool> is_parked_{true};
    std::atomic<bool> minds_network_{false};
    std::atomic<std::uint32_t> visits_{0};
    std::atomic<bool> locks_stay_on_{false};
    SpinLock serving_;  // held by the helper while it touches the library

    std::mutex mutex_;
    std::condition_variable call_;
    bool is_stopping_ = false;
    std::thread thread_;
};

}  // namespace methane::device
