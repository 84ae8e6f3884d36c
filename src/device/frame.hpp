// How packets lie in a frame, which is one active message of the netmod:
//
//     FrameHeader [junction's id]   PacketWord payload [header]   PacketWord payload [header] ...
//
// It is terse because each cache line of a short message costs the receiver a miss.
#pragma once

#include <cstdint>

#include "device/packet.hpp"

namespace methane::device {

struct FrameHeader {
    std::uint32_t member : 28;  // the sender; within a job, its rank
    std::uint32_t vci : 3;
    std::uint32_t is_from_other_job : 1;  // then the id of the jobs' junction follows
    std::uint32_t sequence;               // as a netmod may reorder frames
};

struct PacketWord {
    std::uint32_t kind : 6;
    std::uint32_t has_header : 1;  // if not, it has that of the connection's last packet
    std::uint32_t takes_rest : 1;  // the payload is whatever follows the packet in the frame
    std::uint32_t size : 24;       // of what lies ahead of the header: the payload, or else padding
};

inline constexpr std::size_t most_frame_overhead = sizeof(FrameHeader) + sizeof(std::uint64_t);
inline constexpr std::size_t most_packet_overhead = sizeof(PacketWord) + packet_header_size;

}  // namespace methane::device
