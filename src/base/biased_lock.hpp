// A lock for state that one thread at a time tends to have to itself, such as a VCI.
//
// A thread that takes it many times in a row becomes its favourite, and from then on enters with a plain
// store and a load. Another thread ends that by having the kernel run the fence that the favourite left out.
// This costs microseconds, but at most once for each of those long runs.
#pragma once

#include <array>
#include <cstdint>

#include "base/concurrency.hpp"

namespace methane {

// Small, and distinct among living threads. It is 0 until the thread first takes a BiasedLock, and stays so
// while `most_numbered_threads` others have one.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] inline constinit thread_local int thread_number = 0;
inline constexpr int most_numbered_threads = 63;

class BiasedLock {
public:
    static constexpr int run_that_earns_favour = 1024;

    // Until this is called, or if the kernel refuses, no thread becomes a favourite. It is quick only while
    // the process has one thread.
    static void allow_favourites();

    // These return the flag that the holder clears to unlock; try_lock() returns null if the lock is taken.
    using Flag = std::atomic<bool>;
    Flag* lock() {
        Flag* flag = enter_as_favourite();
        return flag ? flag : lock_slowly();
    }
    Flag* try_lock() {
        Flag* flag = enter_as_favourite();
        return flag ? flag : try_lock_slowly();
    }

    bool favours_this_thread() const { return favourite_.load(std::memory_order_relaxed) == thread_number; }

private:
    static constexpr int nobody = -1;

    Flag* enter_as_favourite() {
        if (!favours_this_thread()) return nullptr;
        Flag& inside = inside_[thread_number];
        inside.store(true, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (favourite_.load(std::memory_order_acquire) == thread_number) [[likely]]
            return &inside;
        inside.store(false, std::memory_order_release);
        return nullptr;
    }
    Flag* lock_slowly();
    Flag* try_lock_slowly();
    void depose_favourite();

    std::atomic<int> favourite_{nobody};
    Flag held_{false};  // by a thread that did not enter as the favourite; guards the next two
    std::uint8_t last_holder_ = 0;
    std::uint16_t run_length_ = 0;
    // One for each thread, since a former favourite may be slow to learn that it is one no longer.
    std::array<Flag, most_numbered_threads + 1> inside_{};
};

// Holds a BiasedLock for a scope, if anyone could contend for it.
class [[nodiscard]] BiasedGuard {
public:
    explicit BiasedGuard(BiasedLock& lock) : flag_(is_concurrent() ? lock.lock() : nullptr) {}
    // Takes over what lock() or try_lock() returned.
    explicit BiasedGuard(BiasedLock::Flag* flag) : flag_(flag) {}
    BiasedGuard(const BiasedGuard&) = delete;
    BiasedGuard& operator=(const BiasedGuard&) = delete;
    ~BiasedGuard() {
        if (flag_) flag_->store(false, std::memory_order_release);
    }

private:
    BiasedLock::Flag* flag_;
};

}  // namespace methane
