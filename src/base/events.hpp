// What happens inside the library, for MPI_T's events. Most of it happens under a lock or on the helper
// thread, where no user code may run. So it is written down here, and told when an MPI call returns.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/constants.hpp"

namespace methane::events {

enum class Kind { message_sent, receive_posted, message_unexpected, message_matched, collective_started };
inline constexpr int kind_count = 5;

using Values = std::array<Count, 4>;

struct Event {
    Kind kind;
    Count time;
    Values values;
};

[[gnu::visibility("hidden")]] inline std::atomic<unsigned> wanted_kinds{0};  // one bit each
[[gnu::visibility("hidden")]] inline std::atomic<bool> any_pending{false};

inline bool is_wanted(Kind kind) {
    return (wanted_kinds.load(std::memory_order_relaxed) >> static_cast<int>(kind) & 1) != 0;
}

inline constexpr Count ticks_per_second = 1'000'000'000;
Count now();

// Past this many pending events, further ones are only counted.
inline constexpr std::size_t most_pending = 65536;
[[gnu::cold]] void record(Kind kind, const Values& values);

struct Batch {
    std::vector<Event> events;  // in the order of their times
    std::array<Count, kind_count> dropped{};
};
Batch take_pending();

}  // namespace methane::events
