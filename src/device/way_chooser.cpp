#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace methane::device {
namespace {

// In multiples of a batch's cost. A trial takes two batches, so each way that loses costs about 1% of the
// time, and a few messages pay for no trial at all.
constexpr float first_try_after = 16, retry_after = 200;
// The kernel's copy leaves half the data in the sender's cache, which the application pays for when it reads
// it.
constexpr float kernel_copy_surcharge = 1.3F;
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
    if (last_way < 0) return 0;
    if (estimates[last_way].cost == 0 && last_way < ways) return last_way;
    const int best = cheapest(ways);
    for (int way = 0; way < ways; ++way) {
        const Estimate& other = estimates[way];
        const float patience =
            other.cost == 0 ? first_try_after * estimates[best].cost : retry_after * other.cost;
        if (other.spent_since >= patience) return way;
    }
    return best;
}

void WayChooser::SizeClass::record(int way, float cost) {
    Estimate& own = estimates[way];
    if (static_cast<Way>(way) == Way::kernel_copy) cost *= kernel_copy_surcharge;
    if (std::exchange(last_way, way) != way) {
        // The data is still in the caches where the old way left it, so only the next batch will tell.
        if (own.spent_since > first_try_after * own.cost) own.cost = 0;
    } else if (own.cost == 0 || cost < own.cost) {
        own.cost = cost;
    } else {
        // A late sender or an interrupt only ever adds time, so bad news is believed slowly.
        own.cost += (std::min(cost, 2 * own.cost) - own.cost) / 8;
    }
    for (Estimate& estimate : estimates) estimate.spent_since += own.cost;
    own.spent_since = 0;
}

Way WayChooser::begin(Count size, bool kernel_copy_allowed, Clock::time_point now) {
    const int ways = kernel_copy_allowed ? way_count : static_cast<int>(Way::kernel_copy);
    if (batch_.unfinished == 0) {
        // What matters is how much of the caches the whole batch takes, and programs repeat themselves.
        const Count expected = size == batch_.first_size ? batch_.bytes : size;
        const int doublings = std::bit_width(static_cast<std::uint64_t>(expected / (128 * kibibyte)));
        SizeClass& size_class = classes_[std::min(doublings, size_class_count - 1)];
        const std::optional<Way> lead = follows_ ? batch_.peers_choice : std::nullopt;
        batch_ = {.size_class = &size_class,
                  .way = lead ? static_cast<int>(*lead) : size_class.choose(ways),
                  .first_size = size,
                  .start = now,
                  .is_own_choice = !lead};
    }
    ++batch_.unfinished;
    batch_.bytes += size;
    batch_.messages = std::min(batch_.messages + 1, longest_batch);
    const bool keeps_way = batch_.messages < longest_batch && batch_.way < ways;
    return static_cast<Way>(keeps_way ? batch_.way : batch_.size_class->cheapest(ways));
}

bool WayChooser::join(Count size, Way peers_choice) {
    if (batch_.unfinished == 0) return false;
    batch_.peers_choice = peers_choice;
    ++batch_.unfinished;
    batch_.bytes += size;
    return true;
}

void WayChooser::end(Clock::time_point now) {
    if (--batch_.unfinished > 0 || batch_.messages == longest_batch || !batch_.is_own_choice) return;
    batch_.size_class->record(
        batch_.way, static_cast<float>((now - batch_.start).count()) / static_cast<float>(batch_.bytes));
}

}  // namespace methane::device
