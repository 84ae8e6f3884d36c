#pragma once

#include <array>

#include "base/clock.hpp"
#include "device/packet.hpp"

namespace methane::device {

// Picks how a long message crosses shared memory. The fastest way depends on the processor, on where the two
// cores lie (which a hypervisor changes from second to second) and on what is in their caches. So the
// receiver times its messages, uses the cheapest way for each size, and spends a small share on retrying the
// others.
class WayChooser {
public:
    Way choose(Count size, bool kernel_copy_allowed);
    // A message that was asked for at `start` is complete.
    void record(Count size, Way way, Clock::time_point start, Clock::time_point end);

private:
    static constexpr int way_count = 3, size_class_count = 10;

    struct Estimate {
        float cost = 0;         // time per byte; 0 until measured
        float spent_since = 0;  // the cost of the messages that went another way since this one's last
    };
    struct SizeClass {
        std::array<Estimate, way_count> estimates;
        Way chosen = Way::packets, last_recorded = Way::netmod_payload;
        int repeats_due = 0;
    };

    SizeClass& class_of(Count size);

    std::array<SizeClass, size_class_count> classes_;
    Clock::time_point last_end_;
};

}  // namespace methane::device
