#pragma once

#include <array>
#include <optional>

#include "base/clock.hpp"
#include "device/packet.hpp"
#include "device/way_trials.hpp"

namespace methane::device {

// Picks how long messages cross shared memory. The fastest way depends on the processor, on where the two
// cores lie (which a hypervisor changes from second to second) and on what is in their caches. So the
// receiver times its messages, and holds trials for each size.
//
// Messages that overlap in time form a batch, which goes one way and is timed as a whole. It includes those
// that go back meanwhile, since one way can get ahead merely by holding up the other direction. In such
// exchanges one side follows the other's choice, or their trials would spoil each other.
class WayChooser {
public:
    WayChooser(bool follows, Count shared_cache_bytes);

    void note_distance(bool is_near) { is_near_ = is_near; }
    Way begin(Count size, bool kernel_copy_allowed, Clock::time_point now);
    // For a message to the same peer. Returns whether there is a batch for it to join.
    bool join(Count size);
    void note_peers_choice(Way way) { batch_.peers_choice = way; }
    // Whether one of the last few batches had such a message.
    bool expects_exchange() const { return batches_since_exchange_ < 4; }
    bool is_overlong() const { return batch_.messages == longest_batch; }
    // For a batch whose data all ends up in the receiver's cache.
    void waive_surcharge() { batch_.pays_surcharge = false; }
    // A message that began or joined is complete.
    void end(Clock::time_point now);

private:
    static constexpr int size_class_count = 10;
    // A stream that never drains must not stay on a way that was only being tried.
    static constexpr int longest_batch = 256;

    struct Batch {
        WayTrials* size_class = nullptr;
        int way = 0, messages = 0, unfinished = 0;
        Count first_size = 0, bytes = 0;
        Clock::time_point start;
        bool is_own_choice = true, pays_surcharge = true;
        bool is_repetition = false, needs_repeating = false;
        std::optional<Way> peers_choice = {};
    };

    void start_batch(Count size, int ways, Clock::time_point now);
    bool ends_whole_step();
    WayTrials& class_of(Count bytes);
    int choose_for(WayTrials& size_class, Count size, int ways) const;
    bool overflows_cache(const WayTrials& size_class) const {
        return &size_class >= &classes_[first_to_overflow_cache_];
    }

    std::array<WayTrials, size_class_count> classes_;
    std::size_t first_to_overflow_cache_;
    Batch batch_;
    Count step_bytes_ = 0;
    int pieces_in_a_row_ = 0;
    bool follows_, is_near_ = false;
    std::uint64_t batches_since_exchange_ = INT32_MAX;
};

}  // namespace methane::device
