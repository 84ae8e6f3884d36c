// How a receive gets a message that waits at its sender.
#include "base/copy.hpp"
#include "base/topology.hpp"
#include "device/node.hpp"
#include "device/protocol.hpp"
#include "device/vci.hpp"
#include "shm/huge_pages.hpp"

namespace methane::device {
namespace {

using Bytes = std::span<const std::byte>;

bool can_go_directly(const Receive& receive, const Offer& offer) {
    return offer.address != 0 && receive.buffer.is_contiguous() && receive.status_.bytes >= shortest_direct;
}

void tell_settled(Peer& peer, const Offer& offer, Count amount) {
    peer.tell(PacketKind::settled, Reference{.send = offer.send, .amount = amount});
}

void ask(Receive& receive, const Offer& offer, Count start, Count size, Way way, Bytes ticket = {}) {
    Peer& peer = *receive.peer;
    const Want want{
        size, way == Way::kernel_copy ? reinterpret_cast<std::uintptr_t>(receive.buffer.data() + start) : 0,
        way};
    std::array<std::byte, sizeof want + netmod::Ticket::capacity> payload;
    std::memcpy(payload.data(), &want, sizeof want);
    std::copy(ticket.begin(), ticket.end(), payload.begin() + sizeof want);
    peer.tell(PacketKind::want, Reference{offer.send, peer.vci.ids.id_of(receive), start},
              std::span(payload).first(sizeof want + ticket.size()));
}

// Both cores copy. In an exchange each takes a whole message, into its own cache. Otherwise each always takes
// the same half, which then tends to stay in its cache.
void fetch_through_kernel(Receive& receive, const Offer& offer, bool is_exchange) {
    Peer& peer = *receive.peer;
    const Count size = receive.unsettled, own_size = is_exchange ? size : size / 2;
    const Count own_start = peer.comes_first ? size - own_size : 0;
    if (!is_exchange) ask(receive, offer, peer.comes_first ? 0 : own_size, size - own_size, Way::kernel_copy);
    const std::span own_part(receive.buffer.data() + own_start, own_size);
    if (!read_from_process(peer.process, offer.address + own_start, own_part))
        return ask(receive, offer, own_start, own_size, Way::packets);
    tell_settled(peer, offer, own_size);
    receive.settle(own_size);
}

// Returns whether long messages are on their way to the peer. It may have asked for them before the batch
// began, or take them whole without asking, so they join it here.
bool join_messages_going_back(Peer& peer) {
    bool is_exchange = false;
    for (const TransferId id : peer.latest_offers) {
        Send* const send = peer.vci.ids.send_if_any(id, peer);
        if (!send || send->unsettled < shortest_direct) continue;
        if (!send->is_timed) send->is_timed = peer.way_chooser->join(send->unsettled);
        is_exchange = true;
    }
    return is_exchange;
}

void fetch_locally(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    shm::note_long_copy({receive.buffer.data(), static_cast<std::size_t>(receive.unsettled)});
    if (!peer.way_chooser)
        peer.way_chooser = std::make_unique<WayChooser>(peer.comes_first, shared_cache_bytes());
    peer.way_chooser->note_distance(peer.payload_reader.is_writer_near());
    const Way way =
        peer.way_chooser->begin(receive.unsettled, can_copy_through_kernel(peer.process), Clock::now());
    receive.is_timed = true;
    // An overlong batch may be waiting for a send that the peer is in no hurry to receive.
    const bool is_exchange = !peer.way_chooser->is_overlong() && join_messages_going_back(peer);
    if (way != Way::kernel_copy) return ask(receive, offer, 0, receive.unsettled, way);
    if (is_exchange) peer.way_chooser->waive_surcharge();
    fetch_through_kernel(receive, offer, is_exchange);
}

// Where payloads are no faster, one frame does as well, and can be padded. But several frames tend to fill a
// socket, and the last one's rest might then be left to the helper thread.
bool goes_as_payload(const Network& network, Count size) {
    const bool suits_frame = network.limits.ahead > 0 && size <= static_cast<Count>(network.limits.tail);
    return network.table.receive_payload && !suits_frame;
}

void fetch_as_payload(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    const Count size = receive.unsettled;
    netmod::Ticket ticket;
    peer.vci.network->table.receive_payload(peer.connection().endpoint(),
                                            std::span(receive.buffer.data(), size), ticket,
                                            receive.payload.expect(receive, size));
    ask(receive, offer, 0, size, Way::netmod_payload, std::span(ticket.bytes, ticket.size));
}

void fetch(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    const Count size = receive.unsettled = receive.status_.bytes;
    if (size < offer.size) tell_settled(peer, offer, offer.size - size);
    if (size == 0) return receive.finish();

    const bool is_direct = can_go_directly(receive, offer);
    if (is_direct && peer.process == own_process()) {
        copy_many_bytes(receive.buffer.data(), reinterpret_cast<const std::byte*>(offer.address), size);
        tell_settled(peer, offer, size);
        receive.finish();
    } else if (is_direct && peer.is_local) {
        fetch_locally(receive, offer);
    } else if (is_direct && goes_as_payload(*peer.vci.network, size)) {
        fetch_as_payload(receive, offer);
    } else {
        ask(receive, offer, 0, size, Way::packets);
    }
}

}  // namespace

void fetch_or_postpone(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    if (!receive.is_background_work || !peer.way_chooser || !peer.way_chooser->expects_exchange() ||
        !can_go_directly(receive, offer))
        return fetch(receive, offer);
    peer.vci.ids.id_of(receive);  // lists it as under way
    peer.fetches.emplace_back(&receive, offer);
    peer.note_backlog();
}

bool fetch_postponed(Peer& peer) {
    if (peer.fetches.empty()) return false;
    for (const auto& [receive, offer] : peer.fetches) fetch(*receive, offer);
    peer.fetches.clear();
    return true;
}

}  // namespace methane::device
