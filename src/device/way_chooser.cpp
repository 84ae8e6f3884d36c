#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace methane::device {

WayChooser::SizeClass& WayChooser::class_of(Count size) {
    const int doublings = std::bit_width(static_cast<std::uint64_t>(size / (128 * kibibyte)));
    return classes_[std::min(doublings, size_class_count - 1)];
}

Way WayChooser::choose(Count size, bool kernel_copy_allowed) {
    // A retry takes three messages, so each way that loses costs about 1% of the time.
    constexpr float retry_after = 300;
    constexpr int messages_per_trial = 3;

    SizeClass& sizes = class_of(size);
    const int ways = kernel_copy_allowed ? way_count : static_cast<int>(Way::kernel_copy);
    if (sizes.repeats_due > 0 && static_cast<int>(sizes.chosen) < ways) {
        --sizes.repeats_due;
        return sizes.chosen;
    }
    int best = 0;
    for (int way = 0; way < ways; ++way) {
        Estimate& estimate = sizes.estimates[way];
        if (estimate.spent_since >= retry_after * estimate.cost) {
            estimate.spent_since = -1e-6F;  // not again until more has been recorded
            sizes.repeats_due = messages_per_trial - 1;
            return sizes.chosen = static_cast<Way>(way);
        }
        if (estimate.cost < sizes.estimates[best].cost && estimate.cost > 0) best = way;
    }
    return sizes.chosen = static_cast<Way>(best);
}

void WayChooser::record(Count size, Way way, Clock::time_point start, Clock::time_point end) {
    // Messages that were asked for together queue behind each other.
    const Clock::duration took = end - std::max(start, std::exchange(last_end_, end));
    const float cost = static_cast<float>(took.count()) / static_cast<float>(size);

    SizeClass& sizes = class_of(size);
    Estimate& own = sizes.estimates[static_cast<int>(way)];
    // After a change of way, the data is still in the caches where the old way left it.
    if (std::exchange(sizes.last_recorded, way) == way) {
        // A late sender or an interrupt only ever adds time, so good news is believed sooner than bad.
        own.cost = own.cost == 0     ? cost
                   : cost < own.cost ? (own.cost + cost) / 2
                                     : own.cost + (std::min(cost, 2 * own.cost) - own.cost) / 8;
    }
    for (Estimate& estimate : sizes.estimates) estimate.spent_since += own.cost;
    own.spent_since = 0;
}

}  // namespace methane::device
