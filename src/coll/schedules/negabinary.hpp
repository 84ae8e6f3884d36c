// Base -2, on which Swing and Bine are built. Flipping a number's low digits moves it about two thirds as
// far as in base 2, to the left or to the right. Numbers are taken modulo `size`, a power of two.
#pragma once

namespace methane::coll {

inline constexpr unsigned negative_digits = 0xAAAAAAAA;

inline unsigned to_negabinary(int number, int size) {
    return ((number + negative_digits) ^ negative_digits) & (size - 1);
}

inline int from_negabinary(unsigned digits, int size) {
    return static_cast<int>(((digits ^ negative_digits) - negative_digits) & (size - 1));
}

}  // namespace methane::coll
