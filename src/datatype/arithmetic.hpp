// What each predefined op does to one element.
#pragma once

#include <cstring>

#include "base/constants.hpp"

namespace methane::arithmetic {

// Users' buffers may have any alignment.
template <typename Value>
Value load(const void* array, Count index) {
    Value value;
    std::memcpy(&value, static_cast<const char*>(array) + index * sizeof value, sizeof value);
    return value;
}

template <typename Value>
void store(void* array, Count index, Value value) {
    std::memcpy(static_cast<char*>(array) + index * sizeof value, &value, sizeof value);
}

// clang-format off
template <typename T> T max(T left, T right) { return left > right ? left : right; }
template <typename T> T min(T left, T right) { return left < right ? left : right; }
template <typename T> T logical_and(T left, T right) { return (left != 0) & (right != 0); }
template <typename T> T logical_or(T left, T right) { return (left != 0) | (right != 0); }
template <typename T> T logical_xor(T left, T right) { return (left != 0) ^ (right != 0); }
template <typename T> T bitwise_and(T left, T right) { return left & right; }
template <typename T> T bitwise_or(T left, T right) { return left | right; }
template <typename T> T bitwise_xor(T left, T right) { return left ^ right; }

// Integers come here as unsigned, so they wrap. The 1U keeps narrow ones from being promoted to int.
template <typename T> T sum(T left, T right) { return left + right; }
template <typename T> T product(T left, T right) { return 1U * left * right; }
// clang-format on

}  // namespace methane::arithmetic
