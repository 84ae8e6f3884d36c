#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace methane::device {
namespace {

// A trial takes two batches, so each way that loses costs at most 1% of the time.
constexpr float retry_after = 200;
// A stream that never drains must not stay on a way that was only being tried.
constexpr int longest_batch = 256;

}  // namespace

int WayChooser::SizeClass::cheapest(int ways) const {
    int best = 0;
    for (int way = 1; way < ways; ++way)
        if (estimates[way].cost > 0 && estimates[way].cost < estimates[best].cost) best = way;
    return best;
}

int WayChooser::SizeClass::choose(int ways) {
    if (repeats_due > 0 && last_way < ways) {
        --repeats_due;
        return last_way;
    }
    for (int way = 0; way < ways; ++way) {
        if (estimates[way].spent_since < retry_after * estimates[way].cost) continue;
        // The very first batches also pay for touching the ring and the buffers.
        repeats_due = last_way < 0 ? 3 : 1;
        return way;
    }
    return cheapest(ways);
}

void WayChooser::SizeClass::record(int way, float cost) {
    Estimate& own = estimates[way];
    // After a change of way, the data is still in the caches where the old way left it.
    if (std::exchange(last_way, way) == way) {
        // A late sender or an interrupt only ever adds time, so bad news is believed slowly.
        own.cost = own.cost == 0 || cost < own.cost
                       ? cost
                       : own.cost + (std::min(cost, 2 * own.cost) - own.cost) / 8;
    }
    for (Estimate& estimate : estimates) estimate.spent_since += own.cost;
    own.spent_since = 0;
}

Way WayChooser::begin(Count size, bool kernel_copy_allowed, Clock::time_point now) {
    const int ways = kernel_copy_allowed ? way_count : static_cast<int>(Way::kernel_copy);
    if (batch_.unfinished == 0) {
        const int doublings = std::bit_width(static_cast<std::uint64_t>(size / (128 * kibibyte)));
        SizeClass& size_class = classes_[std::min(doublings, size_class_count - 1)];
        batch_ = {.size_class = &size_class, .way = size_class.choose(ways), .start = now};
    }
    ++batch_.unfinished;
    batch_.bytes += size;
    batch_.messages = std::min(batch_.messages + 1, longest_batch);
    const bool keeps_way = batch_.messages < longest_batch && batch_.way < ways;
    return static_cast<Way>(keeps_way ? batch_.way : batch_.size_class->cheapest(ways));
}

void WayChooser::end(Clock::time_point now) {
    if (--batch_.unfinished > 0 || batch_.messages == longest_batch) return;
    batch_.size_class->record(
        batch_.way, static_cast<float>((now - batch_.start).count()) / static_cast<float>(batch_.bytes));
}

}  // namespace methane::device
