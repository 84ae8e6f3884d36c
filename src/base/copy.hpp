#pragma once

#include <cstddef>
#include <cstring>

namespace methane {

// memcpy without the call when there are few bytes: two moves that may overlap cover each range of sizes.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) {
    const auto both_ends = [&](std::size_t width) {
        std::memcpy(to, from, width);
        std::memcpy(to + size - width, from + size - width, width);
    };
    if (size > 32) {
        std::memcpy(to, from, size);
    } else if (size > 16) {
        both_ends(16);
    } else if (size >= 8) {
        both_ends(8);
    } else if (size >= 4) {
        both_ends(4);
    } else if (size >= 2) {
        both_ends(2);
    } else if (size == 1) {
        *to = *from;
    }
}

}  // namespace methane
