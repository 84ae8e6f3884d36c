#pragma once

#include <map>

#include "base/concurrency.hpp"
#include "base/constants.hpp"

namespace methane::rma {

// The memory that this process has opened to a window, as ranges of offsets from `base`. In a dynamic window
// the base is null, and offsets are addresses.
class Exposure {
public:
    explicit Exposure(std::byte* base) : base_(base) {}

    std::byte* base() const { return base_; }

    // Both throw if the range overlaps another, or is not there.
    void add(Count start, Count size);
    void remove(Count start);

    bool covers(Count start, Count size) const;

private:
    using Ranges = std::multimap<Count, Count>;

    // Of those that are not empty, the last to start before `end`.
    Ranges::const_iterator last_range_before(Count end) const;

    std::byte* base_;
    mutable SpinLock lock_;
    Ranges ends_by_start_;  // only empty ones overlap others
};

}  // namespace methane::rma
