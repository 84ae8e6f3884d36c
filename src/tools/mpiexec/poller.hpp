#pragma once

#include <poll.h>

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace methane::mpiexec {

using Clock = std::chrono::steady_clock;

// One turn of the event loop: each part of mpiexec says what it waits for, and wait() calls those that are
// ready, in the order given. An earlier reaction may have closed a later one's descriptor.
class Poller {
public:
    using Reaction = std::function<void()>;

    void when_readable(int descriptor, Reaction reaction) { watch(descriptor, POLLIN, std::move(reaction)); }
    void when_writable(int descriptor, Reaction reaction) { watch(descriptor, POLLOUT, std::move(reaction)); }
    void wake_at(Clock::time_point time);

    // Sleeps until something is ready, and then forgets what it was told.
    void wait();

private:
    void watch(int descriptor, short events, Reaction reaction);

    std::vector<pollfd> descriptors_;
    std::vector<Reaction> reactions_;
    std::optional<Clock::time_point> wake_time_;
};

}  // namespace methane::mpiexec
