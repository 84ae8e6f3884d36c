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

// Both cores copy. Each always takes the same half, which then tends to stay in its cache.
void fetch_through_kernel(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    const Count size = receive.unsettled, middle = size / 2;
    const bool takes_first = !peer.comes_first;
    const Count own_start = takes_first ? 0 : middle, own_size = takes_first ? middle : size - middle;
    ask(receive, offer, takes_first ? middle : 0, size - own_size, Way::kernel_copy);
    const std::span own_half(receive.buffer.data() + own_start, own_size);
    if (!read_from_process(peer.process, offer.address + own_start, own_half))
        return ask(receive, offer, own_start, own_size, Way::packets);
    tell_settled(peer, offer, own_size);
    receive.settle(own_size);
}

void fetch_locally(Receive& receive, const Offer& offer) {
    Peer& peer = *receive.peer;
    shm::note_long_copy({receive.buffer.data(), static_cast<std::size_t>(receive.unsettled)});
    if (!peer.way_chooser) peer.way_chooser = std::make_unique<WayChooser>(peer.comes_first, shared_cache_bytes());
    const Way way =
        peer.way_chooser->begin(receive.unsettled, can_copy_through_kernel(peer.process), Clock::now());
    receive.is_timed = true;
    if (way == Way::kernel_copy) return fetch_through_kernel(receive, offer);
    ask(receive, offer, 0, receive.unsettled, way);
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

}  // namespace

void fetch(Receive& receive, const Offer& offer) {
    constexpr Count shortest_direct = 64 * kibibyte;  // shorter ones are here only for want of credit
    Peer& peer = *receive.peer;
    const Count size = receive.unsettled = receive.status_.bytes;
    if (size < offer.size) tell_settled(peer, offer, offer.size - size);
    if (size == 0) return receive.finish();

    const bool is_direct = offer.address != 0 && receive.buffer.is_contiguous() && size >= shortest_direct;
    if (is_direct && peer.process == own_process()) {
        copy_many_bytes(receive.buffer.data(), reinterpret_cast<const std::byte*>(offer.address), size);
        tell_settled(peer, offer, size);
        receive.finish();
    } else if (is_direct && peer.is_local) {
        fetch_locally(receive, offer);
    } else if (is_direct && peer.vci.network->has_direct_payloads()) {
        fetch_as_payload(receive, offer);
    } else {
        ask(receive, offer, 0, size, Way::packets);
    }
}

}  // namespace methane::device
