#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>

namespace methane::device {
namespace {

// The kernel's copy leaves half the data in the sender's cache, which the application pays for when it reads
// it.
constexpr float kernel_copy_surcharge = 1.3F;

}  // namespace

// Where source and target crowd out the cache, one copy tends to beat two, and a trial is dear.
WayChooser::WayChooser(bool follows, Count shared_cache_bytes)
    : first_to_overflow_cache_(&class_of(shared_cache_bytes / 4) - classes_.data()), follows_(follows) {
    for (WayTrials& size_class : classes_)
        if (overflows_cache(size_class)) size_class.make_trials_rarer();
}

WayTrials& WayChooser::class_of(Count bytes) {
    const int doublings = std::bit_width(static_cast<std::uint64_t>(bytes / (128 * kibibyte)));
    return classes_[std::min(doublings, size_class_count - 1)];
}

int WayChooser::choose_for(WayTrials& size_class, int ways) const {
    if (size_class.has_begun()) return size_class.choose(ways);
    if (overflows_cache(size_class) && ways == WayTrials::most_ways)
        return static_cast<int>(Way::kernel_copy);
    // What was best for the last size is a better guess than none.
    return batch_.size_class ? batch_.size_class->cheapest(ways) : 0;
}

Way WayChooser::begin(Count size, bool kernel_copy_allowed, Clock::time_point now) {
    const int ways = kernel_copy_allowed ? WayTrials::most_ways : static_cast<int>(Way::kernel_copy);
    if (batch_.unfinished == 0) {
        ++batches_since_exchange_;
        // What matters is how much of the caches the whole batch takes, and programs repeat themselves.
        // One step of theirs often falls apart into several batches, so the longest of late counts.
        usual_bytes_ =
            size == batch_.first_size ? std::max(batch_.bytes, usual_bytes_ - usual_bytes_ / 16) : size;
        WayTrials& size_class = class_of(usual_bytes_);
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
    WayTrials& size_class = *batch_.size_class;
    const float cost = static_cast<float>((now - batch_.start).count()) / static_cast<float>(batch_.bytes);
    const bool is_surcharged = batch_.pays_surcharge && static_cast<Way>(batch_.way) == Way::kernel_copy &&
                               !overflows_cache(size_class);
    size_class.record(batch_.way, is_surcharged ? cost * kernel_copy_surcharge : cost);
}

}  // namespace methane::device
