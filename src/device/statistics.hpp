// What the device has done, for MPI_T and the profile. Any thread may read it at any time.
#pragma once

#include <array>
#include <atomic>

#include "base/cpu.hpp"
#include "base/events.hpp"
#include "device/context.hpp"
#include "device/packet.hpp"

namespace methane::device {

// A number with one writer at a time, so changing it is as cheap as a plain addition.
class Tally {
public:
    Count get() const { return value_.load(std::memory_order_relaxed); }
    void set(Count value) { value_.store(value, std::memory_order_relaxed); }
    // It wraps around, as an amount may be what a peer has claimed.
    void add(Count amount) { set(static_cast<Count>(static_cast<std::uint64_t>(get()) + amount)); }

private:
    std::atomic<Count> value_{0};
};

// Messages of every lane. Collectives and windows also work in shared memory without messages.
struct Flow {
    Tally messages, bytes;

    void add(Count size) {
        messages.add(1);
        bytes.add(size);
    }
};

// Guarded by the VCI's lock. It outlasts the device.
struct alignas(sharing_distance) VciStatistics {
    std::array<Flow, 2> sent, received;  // by the netmod, and through shared memory
    Tally posted_receives, unexpected_messages, unexpected_bytes;
    Tally unexpected_peak;  // since take_unexpected_peak()
    Tally arrivals_unexpected, sends_without_credit;
};
[[gnu::visibility("hidden")]] inline std::array<VciStatistics, most_vcis> statistics_by_vci;

// Sums over the VCIs.
struct Statistics {
    struct Path {
        Count messages_sent = 0, bytes_sent = 0, messages_received = 0, bytes_received = 0;
    } shm, netmod;
    Count posted_receives = 0, unexpected_messages = 0, unexpected_bytes = 0;  // now
    Count arrivals_unexpected = 0, sends_without_credit = 0;
};
Statistics statistics();

// The longest that the unexpected queues have been since the last call.
Count take_unexpected_peak();

void record_message(events::Kind kind, std::uint64_t context, int peer, int tag, Count bytes);

// For the program's own messages only.
inline void note_event(events::Kind kind, const Envelope& envelope, int peer, Count bytes) {
    if (events::is_wanted(kind)) [[unlikely]]
        record_message(kind, envelope.context, peer, envelope.tag, bytes);
}

}  // namespace methane::device
