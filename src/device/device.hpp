#pragma once

#include <string_view>

#include "device/activities.hpp"
#include "device/directory.hpp"
#include "device/helper.hpp"
#include "device/sleep.hpp"
#include "device/vci.hpp"

namespace methane::device {

// Everything that exists between start() and stop(). Private to this room.
struct Device {
    explicit Device(pmi::Client& its_launcher) : launcher(its_launcher), directory(its_launcher) {}

    Activities activities;
    Sleepers sleepers;
    pmi::Client& launcher;
    Directory directory;
    const netmod::Netmod* netmod = nullptr;
    std::vector<std::unique_ptr<Vci>> vcis;
    std::atomic<std::uint64_t> contexts_minted{0};
    bool is_stopping = false;
    Helper helper;
};

[[gnu::visibility("hidden")]] inline Device* running_device = nullptr;
inline Device& the_device() { return *running_device; }

// For a call that returns with work pending. A helper that is asleep on earlier work must learn of this.
inline void leave_to_helper() {
    the_device().helper.hand_over();
    the_device().sleepers.wake();
}

// For a failure that no call could report, or after which peers would wait for ever.
[[noreturn]] void fail_job(std::string_view reason);

template <typename Work>
[[gnu::always_inline]] inline auto failing_job_on_error(Work&& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        fail_job("out of memory while moving messages");
    } catch (const std::exception& failure) {
        fail_job(failure.what());
    }
}

// One thorough poll of every VCI in use and of the activities. Returns whether anything happened.
bool poll_everything(Activities::Runner runner);

}  // namespace methane::device
