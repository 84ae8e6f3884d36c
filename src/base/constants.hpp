// The core's own spelling of MPI's special values. Each binding translates its ABI's values to these.
#pragma once

#include <cstdint>

namespace methane {

using Count = std::int64_t;  // elements, bytes and displacements alike

// The sentinels lie far from small negative numbers, so that a user's stray -1 is never taken for one.
inline constexpr int any_source = INT32_MIN + 1;
inline constexpr int any_tag = INT32_MIN + 2;
inline constexpr int proc_null = INT32_MIN + 3;
inline constexpr int root_here = INT32_MIN + 4;  // MPI_ROOT
inline constexpr int undefined = INT32_MIN + 5;

inline constexpr int largest_tag = INT32_MAX;

enum class ThreadLevel { single, funneled, serialized, multiple };

inline constexpr Count kibibyte = 1024;
inline constexpr Count mebibyte = 1024 * kibibyte;
inline constexpr Count huge_page = 2 * mebibyte;  // with small pages of 4 KiB

}  // namespace methane
