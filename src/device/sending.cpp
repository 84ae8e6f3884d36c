// The sender's half of the protocol.
#include "device/answer_forecast.hpp"
#include "device/device.hpp"
#include "device/messaging.hpp"
#include "device/node.hpp"
#include "device/progress.hpp"
#include "device/protocol.hpp"
#include "device/statistics.hpp"
#include "device/type_check.hpp"
#include "shm/huge_pages.hpp"
#include "shm/uncached_copy.hpp"

namespace methane::device {
namespace {

// Longer messages wait for their receive: the handshake no longer shows, and there are faster ways to copy.
constexpr Count longest_local_push = 256 * kibibyte;
// This much data fits in the block that its offer takes at the receiver anyway. So it needs no credit, and
// spares its receive a round trip.
constexpr Count longest_free_ride = Vci::block_size - sizeof(Arrival);
// The data of a short synchronous message rides behind its offer, which saves a record.
constexpr Count longest_in_offer = 4 * kibibyte;
// A core fetches about this many bytes' lines from another's cache at once. Beyond, it is better not to.
constexpr Count longest_fetched_to_fill = kibibyte;
// Of a fragment that is published in parts.
constexpr Count part_size = 16 * kibibyte;

const std::byte* contiguous_start(const ConstBuffer& data) {
    return data.is_contiguous() ? data.data() : nullptr;
}

// Fills the room that has just been claimed.
void fill(Peer& peer, std::byte* room, const ConstBuffer& data, Count offset, Count size) {
    if (size <= longest_fetched_to_fill || !data.is_contiguous() || !peer.ring.is_claim_in_readers_cache())
        return pack(data, offset, std::span(room, size));
    if (size < PayloadWriter::shortest) return move_string(room, data.data() + offset, size);
    peer.payload_writer.write(room, std::span(data.data() + offset, size));
}

bool try_whole_message(Peer& peer, std::byte* room, const ConstBuffer& data, const Envelope& envelope) {
    if (!room) return false;
    const Count size = data.bytes();
    fill(peer, room, data, 0, size);
    peer.publish(PacketKind::message, envelope, size);
    peer.credit -= Peer::cost_of(size);
    return true;
}

// Most messages: short, to a rank of this node, with room in the ring. They need no request.
bool try_at_once(Peer& peer, const ConstBuffer& data, const Envelope& envelope) {
    const Count size = data.bytes();
    return size <= part_size && peer.sends.empty() && peer.can_afford(size) &&
           try_whole_message(peer, peer.ring.claim(size, contiguous_start(data)), data, envelope);
}

Count longest_loan(Peer& peer, const Send& send) {
    return peer.is_local ? 0 : peer.connection().longest_loan(send);
}

// The steps of a send return false when the link is full, and are then tried again.

bool put_in_force(Peer& peer, const Label& label) {
    if (peer.label_sent == label) return true;
    std::byte* room = peer.claim(sizeof label);
    if (!room) return false;
    std::memcpy(room, &label, sizeof label);
    peer.publish(PacketKind::label, Reference{}, sizeof label);
    peer.label_sent = label;
    return true;
}

// The packets that carry part of a send's data.
struct Series {
    Send& send;
    PacketKind kind;
    TransferId receive = 0;
    bool uncached = false;
    bool stands_for_offer = false;

    Reference header_at(Count offset) const { return {.receive = receive, .amount = offset}; }
};

// The reader copies one part out while the writer copies the next in, which shortens the wait for a message.
// A distant reader is the slower of the two, and needs only a head start.
bool is_worth_a_part(const Peer& peer, const Send& send, Count offset, Count rest_of_fragment) {
    if (!peer.is_local || !send.is_awaited || rest_of_fragment <= part_size + part_size / 4) return false;
    if (peer.ring.is_reader_near()) return offset < longest_local_push;
    return offset == 0 && rest_of_fragment > part_size + part_size / 2;
}

void copy_part(Peer& peer, const Series& series, std::byte* room, Count offset, Count size,
               shm::Share share) {
    const Send& send = series.send;
    if (series.uncached && size > static_cast<Count>(cache_line)) {
        shm::copy_uncached(room, send.data.data() + offset, size);
    } else if (series.kind == PacketKind::data) {
        pack(send.data, offset, std::span(room, size));
    } else {
        fill(peer, room, send.data, offset, size);
    }
    if (series.stands_for_offer && offset == 0)
        return peer.publish(PacketKind::first_part, send.envelope, size, send.data.bytes(), share);
    peer.publish(series.kind, series.header_at(offset), size, 0, share);
}

bool copy_fragment(Peer& peer, const Series& series, Count offset, Count size) {
    const ConstBuffer& data = series.send.data;
    const bool is_plain_copy = data.is_contiguous() && !series.uncached;
    std::byte* const room = peer.claim(size, is_plain_copy ? data.data() + offset : nullptr);
    if (!room) return false;
    Count done = 0;
    for (; is_worth_a_part(peer, series.send, offset + done, size - done) && peer.ring.can_divide_claim();
         done += part_size)
        copy_part(peer, series, room + done, offset + done, part_size, shm::Share::part);
    copy_part(peer, series, room + done, offset + done, size - done,
              done == 0 ? shm::Share::whole : shm::Share::last_part);
    return true;
}

// Each record costs its writer a wait for the reader's cache, so the offer rides on the first of the data.
bool push_first_fragment(Peer& peer, Send& send, Count fragment) {
    const Series series{.send = send, .kind = PacketKind::pushed, .stands_for_offer = true};
    if (!copy_fragment(peer, series, 0, fragment)) return false;
    peer.credit -= Peer::cost_of(send.data.bytes());
    send.pushed = fragment;
    send.stage = Send::Stage::pushing;
    return true;
}

bool lend_whole_message(Peer& peer, Send& send) {
    const Count size = send.data.bytes();
    if (!peer.lend(PacketKind::message, send.envelope, std::span(send.data.data(), size), send)) return false;
    peer.credit -= Peer::cost_of(size);
    send.stage = Send::Stage::announced;
    return true;
}

Count longest_push_for(const Peer& peer, const Send& send) {
    // What has been pushed cannot be cancelled, and programs expect that a long send can.
    constexpr Count longest_beyond_cancelling = 128 * kibibyte;
    const Count limit =
        peer.is_local ? longest_local_push : static_cast<Count>(peer.vci.network->limits.eager);
    return send.is_awaited ? limit : std::min(limit, longest_beyond_cancelling);
}

bool announce(Peer& peer, Send& send) {
    if (send.is_labelled && !put_in_force(peer, send.label)) return false;
    const Count size = send.data.bytes();
    const bool has_credit = peer.can_afford(size);
    const Count fragment = peer.fragment_of(size);
    const Count longest_push = longest_push_for(peer, send);
    if (has_credit && !send.is_synchronous) {
        const Count loan = longest_loan(peer, send);
        if (size > 0 && size <= std::min(loan, longest_push) && Connection::lead_in(send.data.data()) == 0)
            return lend_whole_message(peer, send);
        if (size <= fragment && loan == 0 && !is_worth_a_part(peer, send, 0, size)) {
            std::byte* room = peer.claim(size, contiguous_start(send.data));
            if (!try_whole_message(peer, room, send.data, send.envelope)) return false;
            send.stage = Send::Stage::announced;
            return true;
        }
        if (peer.is_local && size <= longest_push) return push_first_fragment(peer, send, fragment);
    }

    const bool fits_behind_offer =
        peer.is_local && size <= longest_in_offer && sizeof(Offer) + size <= peer.ring.largest_payload();
    const std::size_t carried = has_credit && fits_behind_offer ? size : 0;
    // An offer must not overtake the retraction of an earlier one that had the same id.
    std::byte* room = peer.has_notices() ? nullptr : peer.claim(sizeof(Offer) + carried);
    if (!room) return false;
    const bool is_long = size > longest_push;
    // It leaves credit for short messages, on whose buffering programs lean.
    const bool goes_ahead =
        is_long && !peer.is_local && peer.can_afford(2 * size) && peer.connection().may_push_ahead(size);
    if (goes_ahead) peer.connection().note_push_ahead(send);
    // Without credit, even an empty message waits for its receive, or a flood of them would have no bound.
    const bool is_pushed = size <= longest_free_ride || (!is_long && has_credit) || goes_ahead;
    if (!has_credit && !is_long) statistics_by_vci[peer.vci.index].sends_without_credit.add(1);
    send.can_retract = send.is_synchronous || !has_credit || is_long;
    const Offer offer{.size = size,
                      .address = reinterpret_cast<std::uintptr_t>(contiguous_start(send.data)),
                      .send = send.can_retract ? peer.vci.ids.id_of(send) : Transfer::no_id,
                      .is_pushed = is_pushed,
                      .is_synchronous = send.can_retract};
    std::memcpy(room, &offer, sizeof offer);
    pack(send.data, 0, {room + sizeof offer, carried});
    peer.publish(PacketKind::offer, send.envelope, sizeof offer + carried);
    send.pushed = static_cast<Count>(carried);
    send.unsettled += offer.awaited();
    if (is_pushed) {
        peer.credit -= Peer::cost_of(size);
    } else {
        peer.latest_offers[peer.offers_made++ % peer.latest_offers.size()] = offer.send;
    }
    send.stage = is_pushed ? Send::Stage::pushing : Send::Stage::announced;
    return true;
}

bool lend_fragment(Peer& peer, const Series& series, Count offset, Count size) {
    const std::span payload(series.send.data.data() + offset, size);
    return peer.lend(series.kind, series.header_at(offset), payload, series.send);
}

// Sends the bytes from `next` up to `end`, and moves `next` along. Returns whether it got there.
bool send_fragments(Peer& peer, const Series& series, Count& next, Count end,
                    Count most_fragments = INT64_MAX) {
    const Count loan = longest_loan(peer, series.send);
    const Count fragment = peer.fragment_of(series.send.data.bytes());
    for (; next < end && most_fragments > 0; --most_fragments) {
        const Count copied = loan > 0 ? Connection::lead_in(series.send.data.data() + next) : fragment;
        const Count size = std::min(copied > 0 ? copied : loan, end - next);
        if (!(copied > 0 ? copy_fragment(peer, series, next, size) : lend_fragment(peer, series, next, size)))
            return false;
        next += size;
    }
    return next >= end;
}

bool advance(Peer& peer, Send& send) {
    if (send.stage == Send::Stage::queued && !announce(peer, send)) return false;
    if (send.stage == Send::Stage::pushing &&
        !send_fragments(peer, {send, PacketKind::pushed}, send.pushed, send.data.bytes()))
        return false;
    send.stage = Send::Stage::announced;
    peer.sends.remove(send);
    peer.settle_when_sent(send, 1);
    return true;
}

void advance_sends(Peer& peer) {
    while (!peer.sends.empty() && advance(peer, *peer.sends.oldest())) continue;
}

void advance_ranges(Peer& peer) {
    for (; !peer.ranges.empty(); peer.ranges.pop_front()) {
        Peer::Range& range = peer.ranges.front();
        const Series series{*range.send, PacketKind::data, range.receive, range.uncached};
        // In an exchange, writing takes turns with reading, so that the same few chunks go back and forth.
        const Count fragments_in_turn = range.send->is_timed ? 2 : INT64_MAX;
        if (!send_fragments(peer, series, range.next, range.end, fragments_in_turn)) return;
        peer.settle_when_sent(*range.send, range.end - range.start);
    }
}

void note_long_copy_of(const Send& send) {
    if (send.data.is_contiguous()) shm::note_long_copy(std::span(send.data.data(), send.data.bytes()));
}

bool has_direct_way(const Peer& peer, Way way) {
    if (peer.is_local) return way == Way::uncached_packets || way == Way::kernel_copy;
    return way == Way::netmod_payload && peer.vci.network->table.send_payload;
}

struct Outgoing {
    const ConstBuffer& data;
    Envelope envelope;
    SendMode mode;
    Activity* observer;
    bool is_unattended;  // the application may not call again for a long time
    const Label* label;

    // A window's messenger flushes the network itself.
    bool is_held() const { return observer && Context::lane_of(envelope.context) == Lane::one_sided; }
    bool may_wait() const { return is_unattended || is_held(); }
};

Send& make_send(Peer& peer, const Outgoing& message) {
    auto* send =
        new (peer.vci.blocks.take()) Send(peer.vci, message.data, message.envelope, message.observer);
    send->peer = &peer;
    send->is_synchronous = message.mode == SendMode::synchronous;
    send->is_awaited = !message.is_unattended;
    send->may_wait = message.may_wait();
    send->is_labelled = message.label != nullptr;
    if (message.label) send->label = *message.label;
    send->unsettled = 1;  // for getting out of the queue, and of its frame
    return *send;
}

Frame* flush_for(Connection& connection, const Outgoing& message) {
    return message.is_held() ? connection.hold() : connection.flush_unless_burst(message.is_unattended);
}

[[gnu::noinline]] Send* post(Peer& peer, const Outgoing& message) {
    Send& send = make_send(peer, message);
    const bool is_first = peer.sends.empty();
    peer.sends.push(send);
    failing_job_on_error([&] {
        if (is_first) advance_sends(peer);
        if (!peer.sends.empty()) peer.note_backlog();
        if (!peer.is_local) flush_for(peer.connection(), message);
    });
    if (message.is_unattended && !send.done()) peer.vci.mark_as_background_work(send);
    return &send;
}

// A short message to another node goes straight into a frame, and needs a request only if that has not left.
[[gnu::noinline, gnu::flatten]] Send* post_in_frame(Peer& peer, const Outgoing& message) {
    Connection& connection = peer.connection();
    const Count size = message.data.bytes();
    if (size > connection.longest_copy(message.may_wait()) || !peer.sends.empty() || !peer.can_afford(size) ||
        !try_whole_message(peer, connection.claim(size), message.data, message.envelope))
        return post(peer, message);
    Frame* const frame = flush_for(connection, message);
    if (!frame) return nullptr;
    Send& send = make_send(peer, message);
    send.stage = Send::Stage::announced;
    frame->settlements.push_back({&send, 1});
    if (message.is_unattended) peer.vci.mark_as_background_work(send);
    return &send;
}

Send* begin_send(Team& team, const ConstBuffer& data, Address to, SendMode mode, Activity* observer,
                 bool is_unattended, const Label* label = nullptr) {
    Vci& vci = team.vci();
    const BiasedGuard guard(vci.lock);
    Peer& peer = vci.peer(team.peers(to.lane)[to.rank], team.context().stream());
    const Envelope envelope{team.context().in(to.lane), team.rank(), to.tag};
    statistics_by_vci[vci.index].sent[peer.is_local].add(data.bytes());
    note_event(events::Kind::message_sent, envelope, to.rank, data.bytes());
    const bool is_plain = mode == SendMode::standard && (!label || *label == peer.label_sent);
    if (peer.is_self && is_plain && peer.sends.empty() && peer.ring.is_drained() &&
        try_to_hand_over(peer, envelope, data)) [[unlikely]]
        return nullptr;
    if (peer.is_local) ring_forecast.note_send();
    if (is_plain && peer.is_local && try_at_once(peer, data, envelope)) [[likely]]
        return nullptr;
    const Outgoing message{data, envelope, mode, observer, is_unattended, label};
    if (!is_plain || peer.is_local) return post(peer, message);
    return failing_job_on_error([&] { return post_in_frame(peer, message); });
}

[[gnu::noinline, gnu::cold]] void send_with_types(Team& team, const ConstBuffer& data, Address to,
                                                  SendMode mode) {
    const Label label = type_label_of(data);
    if (const RequestPtr request{begin_send(team, data, to, mode, nullptr, false, &label)}) wait(*request);
}

RequestPtr start(Team& team, const ConstBuffer& data, Address to, SendMode mode, Activity* observer,
                 const Label* label) {
    const bool is_unattended = returns_to_application(to.lane);
    RequestPtr request(begin_send(team, data, to, mode, observer, is_unattended, label));
    if (request && is_unattended && !request->done()) leave_to_helper();
    return request;
}

[[gnu::noinline, gnu::cold]] RequestPtr start_with_types(Team& team, const ConstBuffer& data, Address to,
                                                         SendMode mode, Activity* observer) {
    return start_labelled_send(team, data, to, mode, observer, type_label_of(data));
}

}  // namespace

[[gnu::flatten]] void send(Team& team, const ConstBuffer& data, Address to, SendMode mode) {
    if (checks_types_in(to.lane)) return send_with_types(team, data, to, mode);
    if (const RequestPtr request{begin_send(team, data, to, mode, nullptr, false)}) wait(*request);
}

[[gnu::flatten]] RequestPtr start_send(Team& team, const ConstBuffer& data, Address to, SendMode mode,
                                       Activity* observer) {
    if (checks_types_in(to.lane)) return start_with_types(team, data, to, mode, observer);
    return start(team, data, to, mode, observer, nullptr);
}

[[gnu::flatten]] RequestPtr start_labelled_send(Team& team, const ConstBuffer& data, Address to,
                                                SendMode mode, Activity* observer, const Label& label) {
    return start(team, data, to, mode, observer, &label);
}

RequestPtr start_packed_send(Team& team, const std::byte* packed, const ConstBuffer& original, Address to) {
    const ConstBuffer data = bytes_at(packed, original.bytes());
    if (!checks_types_in(to.lane)) return start_send(team, data, to);
    return start_labelled_send(team, data, to, SendMode::standard, nullptr, type_label_of(original));
}

void Send::destroy() { recycle(*this); }

// Programs count on a send to oneself being settled at once. A later test might poll too little for that, or
// not at all while another thread has the lock.
void Send::cancel() {
    {
        const BiasedGuard guard(vci()->lock);
        if (try_to_cancel() || peer->process != own_process()) return;
        failing_job_on_error([&] {
            while (!done() && vci()->poll(true)) continue;
        });
    }
    wake_sleepers();
}

bool Send::try_to_cancel() {
    if (done()) return true;
    if (stage == Stage::queued) {
        peer->sends.remove(*this);
        status_.cancelled = true;
        finish();
        return true;
    }
    if (std::exchange(can_retract, false)) peer->tell(PacketKind::retract, envelope, bytes_of(id));
    return false;
}

bool send_backlog(Peer& peer) {
    const std::uint32_t before = peer.packets_published();
    peer.tell_what_waits();
    advance_sends(peer);
    advance_ranges(peer);
    return peer.packets_published() != before;
}

void settle_send(Peer& peer, const Reference& reference, PacketKind kind) {
    Send& send = peer.vci.ids.send(reference.send, peer);
    require_well_formed(reference.amount > 0 && reference.amount <= send.unsettled);
    send.status_.cancelled = kind == PacketKind::retracted;
    if (!peer.is_local) peer.connection().note_settled(send, kind == PacketKind::settled_late);
    if (peer.way_chooser && kind == PacketKind::settled && reference.amount == send.data.bytes() &&
        reference.amount >= shortest_direct) {
        peer.way_chooser->note_peers_choice(Way::kernel_copy);  // it has taken the whole message itself
        note_long_copy_of(send);
    }
    send.settle(reference.amount);
}

void serve_range(Peer& peer, const Reference& reference, std::span<const std::byte> payload) {
    require_well_formed(payload.size() >= sizeof(Want) &&
                        payload.size() <= sizeof(Want) + netmod::Ticket::capacity);
    const auto want = read_as<Want>(payload.data());
    Send& send = peer.vci.ids.send(reference.send, peer);
    const Count start = reference.amount;
    require_well_formed(start >= 0 && want.size > 0 && want.size <= send.data.bytes() - start &&
                        want.size <= send.unsettled);
    require_well_formed(want.way == Way::packets ||
                        (send.data.is_contiguous() && has_direct_way(peer, want.way)));
    if (peer.way_chooser && !send.is_timed) send.is_timed = peer.way_chooser->join(send.data.bytes());
    if (send.is_timed) peer.way_chooser->note_peers_choice(want.way);
    const auto bytes = [&] { return std::span(send.data.data() + start, want.size); };
    if (peer.is_local) note_long_copy_of(send);

    if (want.way == Way::netmod_payload) {
        netmod::Ticket ticket;
        ticket.size = payload.size() - sizeof want;
        std::memcpy(ticket.bytes, payload.data() + sizeof want, ticket.size);
        const netmod::Posted posted = peer.vci.network->table.send_payload(
            peer.connection().endpoint(), bytes(), ticket, send.payload.expect(send, want.size));
        if (posted == netmod::Posted::done) send.payload.finish(send.payload, nullptr);
    } else if (want.way == Way::kernel_copy && write_to_process(peer.process, want.address, bytes())) {
        peer.tell(PacketKind::wrote, Reference{.receive = reference.receive, .amount = want.size});
        send.settle(want.size);
    } else {
        peer.ranges.push_back(
            {&send, reference.receive, start, start, start + want.size, want.way == Way::uncached_packets});
        peer.note_backlog();
    }
}

}  // namespace methane::device
