// The one place that names a processor's instructions.
#pragma once

#include <cstddef>

namespace methane {

// Data written by different cores stays this far apart: prefetchers fetch lines in pairs.
inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t sharing_distance = 2 * cache_line;

// Called in each turn of a spin loop.
inline void cpu_relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

// Asks for a line that this core is about to write. Compilers emit this for x86 only with a -march flag.
inline void prefetch_for_writing(const void* address) {
#if defined(__x86_64__)
    asm("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
    __builtin_prefetch(address, 1);
#endif
}

}  // namespace methane
