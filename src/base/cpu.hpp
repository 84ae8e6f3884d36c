// The one place that names a processor or its instructions. Each use has a portable alternative.
#pragma once

#ifndef __cplusplus
#include <unistd.h>

// For the loader's auditor, which is C and starts faster without a C library. Negative on failure.
static inline long system_call(long number, long first, long second, long third) {
#if defined(__x86_64__)
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
#else
    return syscall(number, first, second, third);
#endif
}

#else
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

// memcpy, by the instruction that writes whole lines without fetching them first. C libraries keep that for
// long copies, as it is slow to start.
inline void move_string(void* to, const void* from, std::size_t size) {
#if defined(__x86_64__)
    asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
#else
    __builtin_memcpy(to, from, size);
#endif
}

// Of vector instructions. Each comes with the extensions that all processors of its generation have.
enum class InstructionSet { baseline, avx2, avx512 };

inline InstructionSet widest_instruction_set() {
#if defined(__x86_64__)
    __builtin_cpu_init();  // MPI may be called from a constructor that runs before the compiler's own
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return InstructionSet::baseline;
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512cd");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
    return InstructionSet::baseline;
#endif
}

}  // namespace methane
#endif
