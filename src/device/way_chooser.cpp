#include "device/way_chooser.hpp"

#include <algorithm>
#include <bit>

namespace methane::device {
namespace {

// The kernel's copy leaves half the data in the sender's cache, which the application pays for when it reads
// it.
constexpr float kernel_copy_surcharge = 1.3F;

}  // namespace

// Where source and target crowd out the cache, a trial is dear.
WayChooser::WayChooser(bool follows, Count shared_cache_bytes)
    : first_to_overflow_cache_(&class_of(shared_cache_bytes / 4) - classes_.data()), follows_(follows) {
    for (WayTrials& size_class : classes_)
        if (overflows_cache(size_class)) size_class.make_trials_rarer();
}

WayTrials& WayChooser::class_of(Count bytes) {
    const int doublings = std::bit_width(static_cast<std::uint64_t>(bytes / (128 * kibibyte)));
    return classes_[std::min(doublings, size_class_count - 1)];
}

int WayChooser::choose_for(WayTrials& size_class, Count size, int ways) const {
    if (size_class.has_begun()) return size_class.choose(ways);
    // One copy tends to beat two there, except for a lone message between cores that share a cache.
    if (overflows_cache(size_class) && ways == WayTrials::most_ways)
        return static_cast<int>(is_near_ && size == step_bytes_ ? Way::packets : Way::kernel_copy);
    // What was best for the last size is a better guess than none.
    return batch_.size_class ? batch_.size_class->cheapest(ways) : 0;
}

// What matters is how much of the caches the whole batch takes, and programs repeat themselves.
void WayChooser::start_batch(Count size, int ways, Clock::time_point now) {
    ++batches_since_exchange_;
    if (size != batch_.first_size) {
        step_bytes_ = size;
        pieces_in_a_row_ = 0;
    }
    WayTrials& size_class = class_of(step_bytes_);
    const std::optional<Way> lead = follows_ ? batch_.peers_choice : std::nullopt;
    const bool is_repetition = batch_.needs_repeating && batch_.size_class == &size_class;
    const int way = lead            ? static_cast<int>(*lead)
                    : is_repetition ? batch_.way
                                    : choose_for(size_class, size, ways);
    batch_ = {.size_class = &size_class,
              .way = way,
              .first_size = size,
              .start = now,
              .is_own_choice = !lead,
              .is_repetition = is_repetition};
}

Way WayChooser::begin(Count size, bool kernel_copy_allowed, Clock::time_point now) {
    const int ways = kernel_copy_allowed ? WayTrials::most_ways : static_cast<int>(Way::kernel_copy);
    if (batch_.unfinished == 0) start_batch(size, ways, now);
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

// One step of a program often falls apart into several batches, whose times say little. Only when there have
// been nothing but pieces for a while has the step become shorter.
bool WayChooser::ends_whole_step() {
    constexpr int most_pieces = 8;
    if (batch_.bytes < step_bytes_ - step_bytes_ / 8 && ++pieces_in_a_row_ <= most_pieces) return false;
    step_bytes_ = batch_.bytes;
    pieces_in_a_row_ = 0;
    return true;
}

void WayChooser::end(Clock::time_point now) {
    if (--batch_.unfinished > 0) return;
    const bool is_piece = !ends_whole_step();
    if (is_overlong() || !batch_.is_own_choice) return;
    // The peer follows one batch later. Until then, the time says nothing of either way.
    const bool is_mixed = batch_.peers_choice && *batch_.peers_choice != static_cast<Way>(batch_.way);
    batch_.needs_repeating = is_piece || (is_mixed && !batch_.is_repetition);
    if (batch_.needs_repeating) return;
    WayTrials& size_class = *batch_.size_class;
    const float cost = static_cast<float>((now - batch_.start).count()) / static_cast<float>(batch_.bytes);
    const bool is_surcharged = batch_.pays_surcharge && static_cast<Way>(batch_.way) == Way::kernel_copy &&
                               !overflows_cache(size_class);
    size_class.record(batch_.way, is_surcharged ? cost * kernel_copy_surcharge : cost);
}

}  // namespace methane::device
