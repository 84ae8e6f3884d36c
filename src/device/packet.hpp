// What devices say to each other, over shared memory and the network alike.
//
// A short message is one packet. Any other starts with an offer. If the sender has credit and the message is
// not long, it pushes the data right behind the offer. Otherwise the receiver asks for ranges of it once it
// has matched, and says how they should travel. Over some networks a long message may be pushed too; it then
// waits for its match as a synchronous one does.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "base/constants.hpp"

namespace methane::device {

enum class PacketKind : std::uint8_t {
    // These have an Envelope for a header.
    message,     // payload: all the data
    offer,       // payload: an Offer
    first_part,  // rings only: stands for the offer of a pushed message, whose size is the record's note
    retract,     // payload: the TransferId of a send that its owner cancelled
    memo,        // payload: the bytes of a Memo
    // These have a Reference.
    pushed,        // payload: the next bytes of the last offer
    want,          // payload: a Want, then a netmod's ticket if it needs one
    data,          // payload: the bytes at offset `amount` of a receive
    wrote,         // the sender put `amount` bytes straight into the receive's buffer
    settled,       // the send may count `amount` as done: the receiver read it itself, or has no room for it
    settled_late,  // as `settled`, and all the data that was pushed had to wait for its receive
    retracted,     // as `settled`, and the cancellation won
    credit,        // `amount` more bytes may be sent unasked
    label,         // payload: the Label of the messages that follow
    census,        // payload: a Census, for a checkpoint
    farewell,      // between jobs, on the network: the last packet that its sender sends
};

// What a message is matched by.
struct Envelope {
    std::uint64_t context;
    int source;
    int tag;

    bool operator==(const Envelope&) const = default;
};

// Names a send or a receive to the other side, which is never trusted with a pointer.
using TransferId = std::uint32_t;

struct Reference {
    TransferId send = 0, receive = 0;
    Count amount = 0;
};

struct Offer {
    Count size;
    std::uint64_t address;  // of the data if it is contiguous, or 0
    TransferId send;
    std::uint16_t is_pushed;
    std::uint16_t is_synchronous;

    // What the sender is waiting to hear of: the bytes it still holds, or one unit that stands for the match.
    Count awaited() const { return is_pushed ? is_synchronous : size; }
};

enum class Way : std::uint64_t {
    packets,           // `data` packets
    uncached_packets,  // the same, written past the sender's cache
    kernel_copy,       // the sender writes into the receiver's memory
    netmod_payload,
};

// The range starts at the Reference's `amount`.
struct Want {
    Count size;
    std::uint64_t address;  // for Way::kernel_copy
    Way way;
};

inline constexpr std::size_t packet_header_size = 16;
using RawHeader = std::array<std::byte, packet_header_size>;
static_assert(sizeof(Envelope) == packet_header_size && sizeof(Reference) == packet_header_size);

template <typename Value>
std::span<const std::byte> bytes_of(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace methane::device
