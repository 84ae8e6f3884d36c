// The best way to write a long payload to shared memory, or to read one, depends on whether the cores share a
// cache and on how the processor moves lines between them. A hypervisor changes the first at any time. So a
// share of the payloads are timed.
#pragma once

#include <span>

#include "datatype/buffer.hpp"
#include "device/way_trials.hpp"
#include "shm/ring.hpp"

namespace methane::device {

// Whether the core at the other end shares a cache with this one.
class Distance {
public:
    // For every payload, of which a few are timed. Returns whether the distance has changed.
    [[gnu::always_inline]] bool note(std::span<const std::byte> last_touched_there) {
        constexpr unsigned payloads_per_timing = 64;
        if (payloads_++ % payloads_per_timing != 0) [[likely]]
            return false;
        return measure(last_touched_there);
    }
    bool is_near() const { return is_near_; }

private:
    bool measure(std::span<const std::byte> bytes);

    unsigned payloads_ = 0;
    bool is_near_ = false;
};

// For memory whose lines its last reader may still hold. Stores that bypass the cache need not wait for
// those, which may pay if that reader is distant.
class PayloadWriter {
public:
    static constexpr Count shortest = 3 * kibibyte;

    void write(std::byte* room, std::span<const std::byte> data);
    void write_for_distant_reader(std::byte* room, std::span<const std::byte> data);

private:
    WayTrials trials_;
    Distance distance_;
    bool is_uncached_ = false;
    unsigned writes_ = 0;
};

// Asking ahead hides the wait for a distant core's lines, but only holds up a near one's.
class PayloadReader {
public:
    // For a record with a chunk, as soon as it has been taken.
    [[gnu::always_inline]] void start_on(const shm::Record& record, const shm::RingReader& ring) {
        // Up to here the wait for distant lines outweighs the copy, so they are all asked for at once.
        constexpr std::size_t longest_prefetch = 24 * kibibyte;
        const std::span payload = record.payload();
        if (payload.size() > always_prefetched) {
            if (distance_.note(payload))
                ring.control().is_near.store(distance_.is_near(), std::memory_order_relaxed);
            is_prefetched_ = !distance_.is_near() && payload.size() <= longest_prefetch &&
                             record.share == shm::Share::whole;
            if (!is_prefetched_) return ring.fetch_next_cell();
        }
        // For writing, as this process will be the next to fill the chunk.
        for (std::size_t at = 0; at < payload.size(); at += cache_line) prefetch_for_writing(&payload[at]);
    }

    bool is_writer_near() const { return distance_.is_near(); }

    // For data with gaps: the pack engine's loads run too little ahead.
    void unpack(const Buffer& buffer, Count offset, std::span<const std::byte> bytes) const;

private:
    static constexpr std::size_t always_prefetched = 4 * kibibyte;

    Distance distance_;
    bool is_prefetched_ = false;  // the latest payload that is longer
};

}  // namespace methane::device
