// The best way to write a long payload to shared memory, or to read one, depends on whether the cores share a
// cache and on how the processor moves lines between them. A hypervisor changes the first at any time. So a
// share of the payloads are timed.
#pragma once

#include <span>

#include "datatype/buffer.hpp"
#include "device/way_trials.hpp"

namespace methane::device {

// For memory whose lines its last reader may still hold. Stores that bypass the cache need not wait for
// those.
class PayloadWriter {
public:
    static constexpr Count shortest = 3 * kibibyte;

    void write(std::byte* room, std::span<const std::byte> data);

private:
    WayTrials trials_;
    bool is_uncached_ = false;
    unsigned writes_ = 0;
};

// For data with gaps. The pack engine's loads run too little ahead to hide the wait for a distant core's
// lines; but asking for a near one's only holds them up.
class PayloadReader {
public:
    void unpack(const Buffer& buffer, Count offset, std::span<const std::byte> bytes);

private:
    bool is_far_ = false;
    unsigned reads_ = 0;
};

}  // namespace methane::device
