// Ways to cut a vector between elements. They hold no address, so one serves input, result and scratch.
#pragma once

#include <algorithm>

#include "base/cpu.hpp"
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

// As few parts as a given size allows, for pipelines. An empty vector has none. They are about equally long,
// so that each reuses the very cache lines that the last one has brought to its core.
class Segments {
public:
    Segments(Count count, Count element_bytes, Count most_bytes)
        : length_(count), number_(count * element_bytes > 0) {
        if (count * element_bytes <= most_bytes) return;
        constexpr Count whole_lines = cache_line;  // so many elements of any size
        const Count longest = std::max<Count>(1, most_bytes / element_bytes);
        number_ = (count - 1) / longest + 1;
        length_ = std::min(longest, ((count - 1) / number_ / whole_lines + 1) * whole_lines);
    }
    Segments(const ConstBuffer& vector, Count most_bytes)
        : Segments(vector.count, vector.type->size(), most_bytes) {}

    Count number() const { return number_; }
    Count longest() const { return length_; }
    Count start(Count index) const { return index * length_; }
    // These also serve a vector that is shorter than the one that was cut.
    Count length(Count index, Count count) const {
        return std::clamp<Count>(count - start(index), 0, length_);
    }
    template <typename Block>
    Block of(const Block& whole, Count index) const {
        return whole.slice(start(index), length(index, whole.count));
    }

private:
    Count length_, number_;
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
