#include "base/events.hpp"

#include <mutex>
#include <utility>

#include "base/clock.hpp"

namespace methane::events {
namespace {

struct Pending {
    std::mutex mutex;
    Batch batch;
};

Pending& pending() {
    static Pending& instance = *new Pending;
    return instance;
}

}  // namespace

Count now() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

void record(Kind kind, const Values& values) {
    const std::lock_guard guard(pending().mutex);
    Batch& batch = pending().batch;
    if (batch.events.size() < most_pending) {
        batch.events.push_back({kind, now(), values});
    } else {
        ++batch.dropped[static_cast<int>(kind)];
    }
    any_pending = true;
}

Batch take_pending() {
    const std::lock_guard guard(pending().mutex);
    any_pending = false;
    return std::exchange(pending().batch, {});
}

}  // namespace methane::events
