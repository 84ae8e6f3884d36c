// The messages that carry out one-sided operations where nothing more direct can.
//
// An origin cuts an operation into requests that each stand alone: a header, the stretches of the target's
// memory if there are several, and packed data. So a datatype of any size needs no more than one request's
// room. The target serves them in order. An answer repeats a request's mark, and says that all requests up to
// that one have taken effect. Long contiguous data travels instead in a message of its own, straight between
// the user's buffer and the window.
#pragma once

#include <span>
#include <vector>

#include "rma/access.hpp"

namespace methane::rma {

enum Tag : int { header_tag, long_data_tag, post_tag, complete_tag };

enum class Kind : std::uint8_t {
    put,
    get,
    accumulate,
    get_accumulate,
    compare_and_swap,  // carries the new value, then the expected one
    check,             // only asks whether the memory is in the window
    ping,              // only asks for an answer
    end_of_epoch,
    end_of_epoch_with_gets,  // whose answers the origin has yet to take
    long_put,
    long_get,
    long_accumulate,
    lock_exclusive,  // answered when it is granted
    lock_shared,
    unlock_exclusive,
    unlock_shared,
    answer,
    long_answer,
    refusal,  // an answer: the memory is not in the window, and was not touched
};

inline bool ends_epoch(Kind kind) {
    return kind == Kind::end_of_epoch || kind == Kind::end_of_epoch_with_gets;
}

// With 16 bytes of data, it still fits in one cache line of a ring.
struct Header {
    Kind kind;
    OpId op = OpId::no_op;
    TypeId element = TypeId::byte;
    bool is_scattered = false;
    std::uint32_t mark = 0;
    Count where = 0;  // the offset in the window, or if scattered, how many stretches follow
    Count size = 0;   // of the memory at the target
};

// One that has arrived.
struct Message {
    int source;
    Header header;
    std::span<std::byte> body;
    bool is_express = false;  // it lies in a slot, as must its answer
};

// `count` runs of `size` bytes, each `stride` after the one before.
struct Stretch {
    Count offset, size, count, stride;
};

inline constexpr Count most_data = 64 * kibibyte;
inline constexpr Count longest_accumulate = mebibyte;  // the target needs as much room for the operand
inline constexpr std::size_t most_stretches = 1024;
inline constexpr std::size_t longest_message = sizeof(Header) + most_stretches * sizeof(Stretch) + most_data;

inline void require_well_formed(bool holds) {
    if (!holds) throw Error(ErrorClass::intern, "a peer sent a malformed one-sided message");
}

// Throws unless `source` is one of `ranks`, and the bytes start with a header. The server checks the rest.
Message read_message(int source, int ranks, std::span<std::byte> bytes);

// Lists where packed bytes [first, first + size) of a place lie in its window.
void describe(const Place& place, Count first, Count size, std::vector<Stretch>& stretches);

// Between a window and packed bytes.
void gather(const std::byte* window, std::span<const Stretch> stretches, std::byte* packed);
void scatter(std::byte* window, std::span<const Stretch> stretches, const std::byte* packed);

}  // namespace methane::rma
