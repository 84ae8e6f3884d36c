#pragma once

#include "base/biased_lock.hpp"
#include "device/team.hpp"
#include "netmod/netmod.hpp"

namespace methane::device {

// Null if no peer has needed a netmod, or the device is not running.
const netmod::Netmod* active_netmod();

// Requires an active netmod.
const netmod::Limits& network_limits(const Team& team);

// Lets collectives and windows call the netmod's table themselves. It holds the lock of the team's VCI, so
// keep it briefly, and call nothing else of the device meanwhile. Requires an active netmod.
class NetworkAccess {
public:
    explicit NetworkAccess(Team& team);

    netmod::Worker& worker() const;
    // Sends what waits for the end of a burst.
    void flush() const;
    // Connects on first use. Any other process can be reached, also one that shares memory with this one.
    netmod::Endpoint& endpoint(ProcessId process) const;

private:
    Team& team_;
    BiasedGuard guard_;
};

}  // namespace methane::device
