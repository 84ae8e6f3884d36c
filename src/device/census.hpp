// Sums over the job's ranks, by packets of their own. A checkpoint must count all messages, so it cannot use
// any: these take no credit, are never matched, and are left out of the counts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/constants.hpp"

namespace methane::device {

class Peer;

struct Census {
    // These wrap around.
    std::uint32_t in_network = 0;  // packets sent, less those received
    std::uint32_t steps = 0;       // grows with all that happens
    // The lowest rank that has a reason not to go on.
    int objector = INT32_MAX;
    char objection[400] = {};

    bool has_objection() const { return objector != INT32_MAX; }
};

// Collective over the job. Returns the total on every rank.
Census take_census(Census own);

void hear_census(Peer& peer, std::span<const std::byte> payload);
// What the census itself has added to this rank's counts.
Census traffic_of_census();

}  // namespace methane::device
