#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace methane {

// For more, glibc's memcpy uses the processor's string move.
inline constexpr std::size_t longest_vector_copy = 2048;

inline constexpr std::size_t small_page = 4096;

inline std::size_t offset_in_page(const std::byte* address) {
    return reinterpret_cast<std::uintptr_t>(address) % small_page;
}

void copy_without_string_move(std::byte* to, const std::byte* from, std::size_t size);

// memcpy, but around a cliff: on AMD's Zen 3 the string move takes 30 times as long if the target lies a few
// bytes further into its page than the source does, as when one array is copied to another at an offset.
inline void copy_many_bytes(std::byte* to, const std::byte* from, std::size_t size) {
    constexpr std::uintptr_t few = 32;
    const std::uintptr_t lead = reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
    if (size > longest_vector_copy && (lead - 1) % small_page < few - 1) [[unlikely]]
        return copy_without_string_move(to, from, size);
    std::memcpy(to, from, size);
}

// The same without a call when there are few bytes: two moves that may overlap cover each range of sizes.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) {
    const auto both_ends = [&](std::size_t width) {
        std::memcpy(to, from, width);
        std::memcpy(to + size - width, from + size - width, width);
    };
    if (size > 32) {
        copy_many_bytes(to, from, size);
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

// For a value whose members have just been stored. A load that spans several stores waits until those, and
// all the stores before them, have reached the cache.
template <typename Value>
[[gnu::always_inline]] inline void copy_by_words(std::byte* to, const Value& value) {
    for (std::uint64_t word : std::bit_cast<std::array<std::uint64_t, sizeof value / 8>>(value)) {
        asm("" : "+r"(word));  // or the compiler would join the loads
        std::memcpy(to, &word, sizeof word);
        to += sizeof word;
    }
}

}  // namespace methane
