// The vocabulary of the schedules. They are pure rank arithmetic: no messages, no allocation.
#pragma once

#include <array>
#include <cassert>

#include "base/constants.hpp"

namespace methane::coll {

// Beyond this, a tree or a butterfly is no faster than the linear algorithms.
inline constexpr int largest_radix = 16;

// No schedule that at least doubles its reach in each round needs more rounds than this.
inline constexpr int most_rounds = 31;

// The rank `position` places after rank 0 on a ring. It may be up to one lap off, either way.
inline int wrap(Count position, int size) {
    if (position < 0) return static_cast<int>(position + size);
    return static_cast<int>(position < size ? position : position - size);
}

// Consecutive ranks, or their blocks. Where a schedule says so, it runs past the last rank on to rank 0.
struct Range {
    int first;
    int size;

    int end() const { return first + size; }
    bool operator==(const Range&) const = default;
};

// A list with a known bound. Unused places are left uninitialised, so a generous bound costs no time.
template <typename Item, int capacity>
class BoundedList {
public:
    BoundedList() {}

    void push_back(const Item& item) {
        assert(size_ < capacity);
        items_[size_++] = item;
    }
    int size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const Item& operator[](int index) const { return items_[index]; }
    Item* begin() { return items_.data(); }
    Item* end() { return items_.data() + size_; }
    const Item* begin() const { return items_.data(); }
    const Item* end() const { return items_.data() + size_; }

private:
    int size_ = 0;
    std::array<Item, capacity> items_;
};

}  // namespace methane::coll
