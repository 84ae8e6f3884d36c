#pragma once

#include <poll.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "base/clock.hpp"
#include "base/descriptor.hpp"
#include "device/activities.hpp"
#include "device/watchdog.hpp"

namespace methane::device {

class Sleep;

// The threads of this process that are asleep in the library, or about to be.
class Sleepers {
public:
    // For after any progress, which may be what one of them waits for.
    void wake() {
        if (any_.load(std::memory_order_relaxed)) [[unlikely]]
            wake_all();
    }
    // While nobody sleeps.
    void close_alarms() { spare_alarms_.clear(); }

private:
    friend class Sleep;
    void wake_all();

    std::atomic<bool> any_{false};
    std::mutex mutex_;
    std::vector<int> alarms_;  // of those not yet woken
    std::vector<Descriptor> spare_alarms_;
    int count_ = 0;
};

// While one exists, peers ring the doorbell and other threads sound its alarm. So make it, poll everything
// and check the condition once more, and only then nap.
class Sleep {
public:
    Sleep();
    Sleep(const Sleep&) = delete;
    Sleep& operator=(const Sleep&) = delete;
    ~Sleep();

    // Before each nap. Returns false if the network has work already.
    bool arm();
    // Returns whether something woke it, after which this Sleep is spent. Successive naps grow longer:
    // the first is short because a wake-up can be missed by a writer that did not yet see this Sleep.
    bool nap(Activities::Runner sleeper);

private:
    static constexpr Clock::duration shortest_nap = 500us, longest_nap = 500ms;

    Descriptor alarm_;
    std::vector<pollfd> watched_;
    Clock::duration next_nap_ = shortest_nap;
    Stall stall_;
    bool was_asked_ = false;  // about its status, during the last nap
};

}  // namespace methane::device
