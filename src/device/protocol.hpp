// How the two halves of the protocol in packet.hpp are driven. Callers hold the VCI's lock.
#pragma once

#include "base/copy.hpp"
#include "datatype/pack.hpp"
#include "device/context.hpp"
#include "device/peer.hpp"

namespace methane::device {

void handle_message(Peer& peer, const Envelope& envelope, std::span<const std::byte> data);
void handle_packet(Peer& peer, PacketKind kind, const std::byte* header, std::span<const std::byte> payload);

// Handles a ring's records, as many as it is useful to.
void drain(Peer& peer, shm::RingReader& ring);

// For a message to this VCI with nothing ahead of it. Returns whether a posted receive took it.
bool try_to_hand_over(Peer& self, const Envelope& envelope, const ConstBuffer& data);

// Those from the processes with ids from `first` up to `end`.
void drop_unexpected_messages(Vci& vci, ProcessId first = 0, ProcessId end = INT32_MAX);

// Shorter messages travel in packets. They stay with their sender only for want of credit.
inline constexpr Count shortest_direct = 64 * kibibyte;

// For a receive that has matched an offer whose data stays with the sender. In an exchange, a nonblocking one
// is left to the next poll: the application may have yet to start the sends that keep the peer busy
// meanwhile.
void fetch_or_postpone(Receive& receive, const Offer& offer);
// Returns whether there were any.
bool fetch_postponed(Peer& peer);

// Sends what waits for the peer's link, until that is full. Returns whether it sent anything.
bool send_backlog(Peer& peer);

// The sender's side of `want`, and of the kinds that settle.
void serve_range(Peer& peer, const Reference& reference, std::span<const std::byte> payload);
void settle_send(Peer& peer, const Reference& reference, PacketKind kind);

// What comes from the network is checked before it is used.
inline void require_well_formed(bool holds) {
    if (!holds) throw Error(ErrorClass::intern, "a peer sent a malformed packet");
}

// Whether whoever starts a transfer goes back to the application before waiting for it. Collectives either
// wait at once, or are activities.
inline bool returns_to_application(Lane lane) { return lane == Lane::user || lane == Lane::partitioned; }

// Nonblocking receives of this size finish while the application computes. Shorter ones are left to its
// next call, as handing them to the helper thread would cost more than it saves.
inline constexpr Count background_size = 32 * kibibyte;

}  // namespace methane::device
