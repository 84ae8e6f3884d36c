// Ways to cut a vector between elements. They hold no address, so one serves input, result and scratch.
#pragma once

#include <algorithm>

#include "coll/schedules/ranks.hpp"
#include "coll/scratch.hpp"

namespace methane::coll::basic {

// A given number of parts, some of which may be empty.
class Cuts {
public:
    // Even parts, the longer ones first.
    Cuts(Count count, int parts) : length_(count / parts), longer_(count % parts) {}
    // Where each part starts, and then where the last one ends.
    explicit Cuts(Vector<Count> starts) : starts_(std::move(starts)) {}

    Count start(int part) const {
        return starts_.empty() ? part * length_ + std::min<Count>(part, longer_) : starts_[part];
    }
    Count length(Range parts) const { return start(parts.end()) - start(parts.first); }

    // `held` is the stretch of the vector that begins with part `origin`.
    template <typename Block>
    Block of(const Block& held, Range parts, int origin = 0) const {
        return held.slice(start(parts.first) - start(origin), length(parts));
    }
    template <typename Block>
    Block of(const Block& whole, int part) const {
        return of(whole, Range{part, 1});
    }

private:
    Count length_ = 0, longer_ = 0;
    Vector<Count> starts_;
};

// Parts of a given size, for pipelines. An empty vector has none.
class Segments {
public:
    Segments(const ConstBuffer& vector, Count bytes) {
        if (vector.bytes() == 0) return;
        length_ = vector.count;
        number_ = 1;
        if (vector.bytes() <= bytes) return;
        length_ = std::max<Count>(1, bytes / vector.type->size());
        number_ = (vector.count - 1) / length_ + 1;
    }

    Count number() const { return number_; }

    template <typename Block>
    Block of(const Block& whole, Count index) const {
        return whole.slice(index * length_, std::min(length_, whole.count - index * length_));
    }

private:
    Count length_ = 0, number_ = 0;
};

// A range that may run past the last of `size` parts, as one or two that do not.
inline BoundedList<Range, 2> unwrapped(Range range, int size) {
    BoundedList<Range, 2> pieces;
    const int before_end = std::min(range.size, size - range.first);
    pieces.push_back({range.first, before_end});
    if (before_end < range.size) pieces.push_back({0, range.size - before_end});
    return pieces;
}

}  // namespace methane::coll::basic
