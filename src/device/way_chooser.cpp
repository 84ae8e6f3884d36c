#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace methane::device {
namespace {

// In batches. The first trials meet cold memory, so they are repeated soon, and then ever more rarely.
constexpr float growth_of_pauses = 4, longest_pause = 4096, stale_after = 16;
// In the end each way that loses wastes this share of the time.
constexpr float share_for_trials = 0.01F;
// The kernel's copy leaves half the data in the sender's cache, which the application pays for when it reads
// it.
constexpr float kernel_copy_surcharge = 1.3F;

}  // namespace

int WayChooser::SizeClass::cheapest(int ways) const {
    int best = 0;
    for (int way = 1; way < ways; ++way) {
        const float cost = estimates[way].cost, least = estimates[best].cost;
        if (cost > 0 && (least == 0 || cost < least)) best = way;
    }
    return best;
}

int WayChooser::SizeClass::choose(int ways) {
    if (estimates[last_way].cost == 0 && last_way < ways) return last_way;
    const int best = cheapest(ways);
    const float least = estimates[best].cost;
    for (int way = 0; way < ways; ++way) {
        Estimate& other = estimates[way];
        // A trial takes two batches, and the return to the best way spoils half of another.
        const float waste = 2 * std::max(other.cost - least, 0.0F) + least / 2;
        if (other.spent_since < std::min(other.pause * least, waste / share_for_trials)) continue;
        other.cost = 0;
        other.pause = std::min(other.pause * growth_of_pauses, longest_pause);
        return way;
    }
    return best;
}

void WayChooser::SizeClass::record(int way, float cost) {
    Estimate& own = estimates[way];
    if (std::exchange(last_way, way) != way) {
        // The data is still in the caches where the old way left it, so only the next batch will tell.
        if (own.spent_since > stale_after * own.cost) own.cost = 0;
    } else if (own.cost == 0 || cost < own.cost) {
        own.cost = cost;
    } else {
        // A late sender or an interrupt only ever adds time, so bad news is believed slowly.
        own.cost += (std::min(cost, 2 * own.cost) - own.cost) / 8;
    }
    for (Estimate& estimate : estimates) estimate.spent_since += own.cost;
    own.spent_since = 0;
}

// Where source and target crowd out the cache, one copy tends to beat two, and a trial is dear.
WayChooser::WayChooser(bool follows, Count shared_cache_bytes, float uncached_surcharge) : follows_(follows) {
    for (SizeClass& size_class : classes_) {
        auto& [packets, uncached, kernel_copy] = size_class.estimates;
        size_class.overflows_cache = &size_class >= &class_of(shared_cache_bytes / 4);
        uncached.surcharge = uncached_surcharge;
        if (size_class.overflows_cache) {
            for (Estimate& each : size_class.estimates) each.pause *= growth_of_pauses;
        } else {
            kernel_copy.surcharge = kernel_copy_surcharge;
        }
    }
}

WayChooser::SizeClass& WayChooser::class_of(Count bytes) {
    const int doublings = std::bit_width(static_cast<std::uint64_t>(bytes / (128 * kibibyte)));
    return classes_[std::min(doublings, size_class_count - 1)];
}

int WayChooser::choose_for(SizeClass& size_class, int ways) const {
    if (size_class.last_way >= 0) return size_class.choose(ways);
    if (size_class.overflows_cache && ways == way_count) return static_cast<int>(Way::kernel_copy);
    // What was best for the last size is a better guess than none.
    return batch_.size_class ? batch_.size_class->cheapest(ways) : 0;
}

Way WayChooser::begin(Count size, bool kernel_copy_allowed, Clock::time_point now) {
    const int ways = kernel_copy_allowed ? way_count : static_cast<int>(Way::kernel_copy);
    if (batch_.unfinished == 0) {
        ++batches_since_exchange_;
        // What matters is how much of the caches the whole batch takes, and programs repeat themselves.
        SizeClass& size_class = class_of(size == batch_.first_size ? batch_.bytes : size);
        const std::optional<Way> lead = follows_ ? batch_.peers_choice : std::nullopt;
        batch_ = {.size_class = &size_class,
                  .way = lead ? static_cast<int>(*lead) : choose_for(size_class, ways),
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

bool WayChooser::join(Count size) {
    if (batch_.unfinished == 0) return false;
    batches_since_exchange_ = 0;
    ++batch_.unfinished;
    batch_.bytes += size;
    return true;
}

void WayChooser::end(Clock::time_point now) {
    if (--batch_.unfinished > 0 || is_overlong() || !batch_.is_own_choice) return;
    SizeClass& size_class = *batch_.size_class;
    const float cost = static_cast<float>((now - batch_.start).count()) / static_cast<float>(batch_.bytes);
    size_class.record(batch_.way,
                      cost * (batch_.pays_surcharge ? size_class.estimates[batch_.way].surcharge : 1));
}

}  // namespace methane::device
