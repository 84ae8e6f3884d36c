#include "rma/exposure.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace methane::rma {

void Exposure::add(Count start, Count size) {
    const Guard guard(lock_);
    if (size > 0) {
        const auto other = last_range_before(start + size);
        if (other != ends_by_start_.end() && other->second > start)
            throw Error(ErrorClass::rma_attach, "the {} bytes at {:#x} overlap the {} attached at {:#x}",
                        size, start, other->second - other->first, other->first);
    }
    ends_by_start_.emplace(start, start + size);
}

void Exposure::remove(Count start) {
    const Guard guard(lock_);
    const auto found = ends_by_start_.find(start);
    if (found == ends_by_start_.end())
        throw Error(ErrorClass::base, "no memory is attached to the window at {:#x}", start);
    ends_by_start_.erase(found);
}

// An access may run on from one range into the next.
bool Exposure::covers(Count start, Count size) const {
    Count end = 0;
    if (size < 0 || __builtin_add_overflow(start, size, &end)) return false;
    const Guard guard(lock_);
    while (end > start) {
        const auto range = last_range_before(end);
        if (range == ends_by_start_.end() || range->second < end) return false;
        end = range->first;
    }
    return true;
}

Exposure::Ranges::const_iterator Exposure::last_range_before(Count end) const {
    for (auto range = ends_by_start_.lower_bound(end); range != ends_by_start_.begin();) {
        --range;
        if (range->second > range->first) return range;
    }
    return ends_by_start_.end();
}

}  // namespace methane::rma
