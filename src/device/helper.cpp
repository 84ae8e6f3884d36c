#include "device/helper.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <system_error>

#include "base/signals_blocked.hpp"
#include "device/device.hpp"

namespace methane::device {
namespace {

// Each look interrupts the application for some microseconds, so looks grow rarer while they find nothing.
// The longest interval bounds how long a batched send can wait.
constexpr Clock::duration shortest_interval = 500us, longest_interval = 16ms;
constexpr Clock::duration absence = 50us;
constexpr int idle_looks_before_parking = 16;

bool has_background_work() {
    const Device& device = the_device();
    return device.activities.any_for_helper() ||
           std::any_of(device.vcis.begin(), device.vcis.end(), [](const auto& vci) {
               if (!vci->is_in_use.load(std::memory_order_relaxed)) return false;
               const BiasedGuard guard(vci->lock);
               return vci->has_background_work();
           });
}

bool is_only_thread() {
    struct stat tasks {};
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;  // two, and one for each thread
}

template <typename Body>
std::thread start_thread_without_signals(Body body) {
    const SignalsBlocked blocked;
    try {
        return std::thread(body);
    } catch (const std::system_error& failure) {
        throw Error(ErrorClass::other,
                    "cannot start the thread that makes progress: {} (ulimit -v or ulimit -u may be too low)",
                    failure.what());
    }
}

}  // namespace

void Helper::keep_locks_on() {
    const std::lock_guard guard(serving_);
    locks_stay_on_ = true;
    concurrent_access = true;
}

void Helper::mind_network() {
    minds_network_ = true;
    hand_over();
}

void Helper::begin_duty() {
    if (!locks_stay_on_) concurrent_access.store(true, std::memory_order_relaxed);
    on_duty_.store(true, std::memory_order_release);
    if (!is_parked_.load(std::memory_order_relaxed)) return;
    const std::lock_guard guard(mutex_);
    is_parked_ = false;
    call_.notify_one();
    if (thread_.joinable() || is_stopping_) return;
    if (is_only_thread()) BiasedLock::allow_favourites();
    thread_ = failing_job_on_error([this] { return start_thread_without_signals([this] { run(); }); });
}

bool Helper::end_duty() {
    count_visit();
    if (locks_stay_on_) return on_duty_.exchange(false);
    const std::lock_guard guard(serving_);
    on_duty_.store(false, std::memory_order_relaxed);
    // Another thread may have opened a session meanwhile.
    concurrent_access.store(locks_stay_on_, std::memory_order_relaxed);
    return true;
}

void Helper::hand_back() {
    if (minds_network_.load(std::memory_order_relaxed) || has_background_work()) hand_over();
}

void Helper::stop() {
    stop_minding_network();
    take_over();
    {
        const std::lock_guard guard(mutex_);
        is_stopping_ = true;
    }
    call_.notify_one();
    the_device().sleepers.wake();
    if (thread_.joinable()) thread_.join();
}

void Helper::revive() {
    take_over();
    is_stopping_ = false;
    is_parked_ = true;
    hand_back();
}

bool Helper::rest(Clock::duration length) {
    std::unique_lock lock(mutex_);
    return !call_.wait_for(lock, length, [this] { return is_stopping_; });
}

// begin_duty() has no fence, so it may miss the flag; but its own store is seen after a short rest.
void Helper::park() {
    const std::uint32_t seen = visits();
    is_parked_ = true;
    rest(shortest_interval);
    std::unique_lock lock(mutex_);
    if (!on_duty_ && visits() == seen) call_.wait(lock, [this] { return is_stopping_ || !is_parked_; });
    is_parked_ = false;
}

bool Helper::application_is_away() {
    const std::uint32_t seen = visits();
    return on_duty_ && rest(absence) && on_duty_ && visits() == seen;
}

// Makes progress until the application comes back or the work is done. Returns whether it was of use.
bool Helper::serve() {
    constexpr int polls_before_sleep = 20;
    const std::uint32_t seen = visits();
    bool helped = false;
    for (int idle_polls = 0; visits() == seen;) {
        std::optional<Sleep> sleep;
        if (idle_polls >= polls_before_sleep) sleep.emplace();
        do {
            {
                const std::lock_guard guard(serving_);
                if (!on_duty_ || visits() != seen) return helped;
                const bool may_find_kept_data = minds_network_ && idle_polls == 0;
                if (!may_find_kept_data && !has_background_work()) return helped;
                if (poll_everything(Activities::Runner::helper)) idle_polls = -1;
                if (sleep && idle_polls >= 0 && !sleep->arm()) break;
            }
            helped |= ++idle_polls == 0;
        } while (sleep && idle_polls > 0 && !sleep->nap(Activities::Runner::helper));
    }
    return helped;
}

void Helper::run() {
    pthread_setname_np(pthread_self(), "methane-helper");
    Clock::duration interval = shortest_interval;
    std::uint32_t seen = visits();
    for (int idle_looks = 0; rest(interval);) {
        const bool helped = application_is_away() && failing_job_on_error([this] { return serve(); });
        interval = helped ? shortest_interval : std::min(2 * interval, longest_interval);
        idle_looks = on_duty_ || std::exchange(seen, visits()) != visits() ? 0 : idle_looks + 1;
        if (idle_looks < idle_looks_before_parking) continue;
        park();
        interval = shortest_interval;
        idle_looks = 0;
    }
}

}  // namespace methane::device
