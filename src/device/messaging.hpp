// Point-to-point messages. Callers have checked the arguments, and dealt with proc_null.
#pragma once

#include "datatype/buffer.hpp"
#include "device/request.hpp"
#include "device/team.hpp"

namespace methane::device {

class Activity;
struct Arrival;

// The other side of a message. In a receive or a probe, `rank` may be any_source and `tag` any_tag.
// Any other int is a valid tag.
// The rank and the tag travel in a register each. g++ would join them by way of the stack, which stalls.
struct Address {
    int rank;
    alignas(8) int tag;
    Lane lane = Lane::user;
};

enum class SendMode { standard, synchronous };

// These wait, and throw what went wrong. A truncated receive fills `status` before it throws.
void send(Team& team, const ConstBuffer& data, Address to, SendMode mode = SendMode::standard);
void receive(Team& team, const Buffer& buffer, Address from, Status& status);
void finish_receive(const Request& receive, Status& status);

// These never wait. A request keeps the datatype alive, needs nothing more of the team, and wakes `observer`
// when it is done. start_send returns null when the send is complete already, as most short ones are.
RequestPtr start_send(Team& team, const ConstBuffer& data, Address to, SendMode mode = SendMode::standard,
                      Activity* observer = nullptr);
RequestPtr start_receive(Team& team, const Buffer& buffer, Address from, Activity* observer = nullptr);
// For a copy of `original` that the caller has packed.
RequestPtr start_packed_send(Team& team, const std::byte* packed, const ConstBuffer& original, Address to);

// Looks only at what has arrived: combine it with poll() or wait_until().
bool peek(Team& team, Address from, Status& status);

// The same, but takes the message out of matching. It must then be passed to start_receive exactly once.
Arrival* claim(Team& team, Address from, Status& status);
RequestPtr start_receive(Team& team, const Buffer& buffer, Arrival& message);

}  // namespace methane::device
