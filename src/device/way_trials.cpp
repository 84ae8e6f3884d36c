#include "device/way_trials.hpp"

#include <algorithm>
#include <utility>

namespace methane::device {
namespace {

// In turns. The first trials meet cold memory, so they are repeated soon, and then ever more rarely.
constexpr float growth_of_pauses = 8, longest_pause = 4096, stale_after = 16;
// In the end each way that loses wastes this share of the time.
constexpr float share_for_trials = 0.01F;

}  // namespace

void WayTrials::make_trials_rarer() {
    constexpr float times_rarer = 4;
    for (Estimate& estimate : estimates_) estimate.pause *= times_rarer;
}

int WayTrials::cheapest(int ways) const {
    int best = 0;
    for (int way = 1; way < ways; ++way) {
        const float cost = estimates_[way].cost, least = estimates_[best].cost;
        if (cost > 0 && (least == 0 || cost < least)) best = way;
    }
    return best;
}

int WayTrials::choose(int ways) {
    if (!has_begun()) return 0;
    if (estimates_[last_way_].cost == 0 && last_way_ < ways) return last_way_;
    const int best = cheapest(ways);
    const float least = estimates_[best].cost;
    for (int way = 0; way < ways; ++way) {
        Estimate& other = estimates_[way];
        // A trial takes two turns, and the return to the best way spoils half of another.
        const float waste = 2 * std::max(other.cost - least, 0.0F) + least / 2;
        if (other.turns_since < other.pause && other.turns_since * least * share_for_trials < waste) continue;
        other.cost = 0;
        other.pause = std::min(other.pause * growth_of_pauses, longest_pause);
        return way;
    }
    return best;
}

void WayTrials::record(int way, float cost) {
    Estimate& own = estimates_[way];
    if (std::exchange(last_way_, way) != way) {
        // The data is still in the caches where the old way left it, so only the next turn will tell.
        if (own.turns_since > stale_after) own.cost = 0;
    } else if (own.cost == 0 || cost < own.cost) {
        own.cost = cost;
    } else {
        // A late sender or an interrupt only ever adds time, so bad news is believed slowly.
        own.cost += (std::min(cost, 2 * own.cost) - own.cost) / 8;
    }
    if (own.cost > 0)
        for (Estimate& estimate : estimates_) ++estimate.turns_since;
    own.turns_since = 0;
}

}  // namespace methane::device
