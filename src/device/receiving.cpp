// The receiver's half of the protocol.
#include "device/census.hpp"
#include "device/device.hpp"
#include "device/messaging.hpp"
#include "device/progress.hpp"
#include "device/protocol.hpp"
#include "device/statistics.hpp"
#include "device/type_check.hpp"

namespace methane::device {
namespace {

using Bytes = std::span<const std::byte>;

VciStatistics& statistics_of(const Vci& vci) { return statistics_by_vci[vci.index]; }

// Arrivals

Count held_bytes(const Offer& offer) { return offer.is_pushed ? offer.size : 0; }
bool fits_block(const Offer& offer) { return sizeof(Arrival) + held_bytes(offer) <= Vci::block_size; }

[[gnu::cold, gnu::noinline]] void list_offer(Arrival& arrival) {
    if (arrival.offer.send == Transfer::no_id) return;
    require_well_formed(arrival.peer.retractable->emplace(arrival.offer.send, &arrival).second);
}

[[gnu::cold, gnu::noinline]] void unlist_offer(Arrival& arrival) {
    arrival.peer.retractable->erase(arrival.offer.send);
}

void start_listing_offers(Peer& peer) {
    peer.retractable = std::make_unique<std::unordered_map<TransferId, Arrival*>>();
    for (MatchEntry* entry = peer.vci.unexpected.oldest(); entry; entry = entry->newer)
        if (auto& arrival = static_cast<Arrival&>(*entry); &arrival.peer == &peer) list_offer(arrival);
}

Arrival& keep(Peer& peer, const Envelope& envelope, const Offer& offer) {
    void* memory =
        fits_block(offer) ? peer.vci.blocks.take() : operator new(sizeof(Arrival) + held_bytes(offer));
    auto* arrival = new (memory) Arrival(envelope, peer, offer, peer.label_heard);
    peer.vci.unexpected.push(*arrival);
    if (peer.retractable) list_offer(*arrival);

    VciStatistics& counts = statistics_of(peer.vci);
    counts.arrivals_unexpected.add(1);
    counts.unexpected_messages.add(1);
    counts.unexpected_bytes.add(held_bytes(offer));
    counts.unexpected_peak.set(std::max(counts.unexpected_peak.get(), counts.unexpected_messages.get()));
    note_event(events::Kind::message_unexpected, envelope, envelope.source, offer.size);
    return *arrival;
}

void dequeue(Arrival& arrival) {
    arrival.peer.vci.unexpected.remove(arrival);
    if (arrival.peer.retractable) unlist_offer(arrival);
    VciStatistics& counts = statistics_of(arrival.peer.vci);
    counts.unexpected_messages.add(-1);
    counts.unexpected_bytes.add(-held_bytes(arrival.offer));
}

void unpost(Vci& vci, MatchEntry& receive) {
    vci.posted.remove(receive);
    statistics_of(vci).posted_receives.add(-1);
}

void free_arrival(Arrival& arrival) {
    if (fits_block(arrival.offer)) {
        arrival.peer.vci.blocks.give(&arrival);
    } else {
        operator delete(&arrival);
    }
}

Status status_of(const Arrival& arrival) {
    return {.source = arrival.envelope.source, .tag = arrival.envelope.tag, .bytes = arrival.offer.size};
}

// Filling a receive

[[gnu::cold, gnu::noinline]] void report_truncation(Receive& receive, Count size) {
    receive.status_.bytes = receive.buffer.bytes();
    receive.set_error(Error(ErrorClass::truncate,
                            "the message from rank {} with tag {} has {} bytes, but the buffer holds {}",
                            receive.status_.source, receive.status_.tag, size, receive.buffer.bytes()));
}

[[gnu::cold, gnu::noinline]] void inspect(Receive& receive, const Envelope& envelope, const Label& label,
                                          Count size) {
    if (const std::optional<Error> error =
            receive.inspector->inspect({envelope, label, size, receive.buffer}))
        receive.set_error(*error);
}

void note_match(Receive& receive, Peer& peer, const Envelope& envelope, const Label& label, Count size) {
    receive.peer = &peer;
    receive.status_.source = envelope.source;
    receive.status_.tag = envelope.tag;
    receive.status_.bytes = size;
    statistics_of(peer.vci).received[peer.is_local].add(size);
    note_event(events::Kind::message_matched, envelope, envelope.source, size);
    if (size > receive.buffer.bytes()) [[unlikely]]
        report_truncation(receive, size);
    if (receive.inspector && (label != receive.inspector->expected || size != receive.buffer.bytes()))
        inspect(receive, envelope, label, size);
}

// Drops what lies past the end of a buffer that is too short.
void store(Receive& receive, Count offset, Bytes bytes) {
    const auto room = static_cast<std::size_t>(std::max<Count>(receive.status_.bytes - offset, 0));
    const std::size_t size = std::min(bytes.size(), room);
    if (receive.buffer.is_contiguous()) {
        copy_bytes(receive.buffer.data() + offset, bytes.data(), size);
    } else if (receive.peer->is_local) {
        receive.peer->payload_reader.unpack(receive.buffer, offset, bytes.first(size));
    } else {
        unpack(receive.buffer, offset, bytes.first(size));
    }
}

// Gives an offer to the receive that it matched. `here` is what has been pushed so far.
void accept(Receive& receive, Peer& peer, const Envelope& envelope, const Label& label, const Offer& offer,
            Bytes here) {
    note_match(receive, peer, envelope, label, offer.size);
    if (!offer.is_pushed) return fetch_or_postpone(receive, offer);
    const bool is_all_here = static_cast<Count>(here.size()) == offer.size;
    if (offer.is_synchronous)
        peer.tell(is_all_here ? PacketKind::settled_late : PacketKind::settled,
                  Reference{.send = offer.send, .amount = offer.awaited()});
    peer.repay(offer.size);
    store(receive, 0, here);
    if (is_all_here) return receive.finish();
    peer.push.receive = &receive;
    peer.push.arrival = nullptr;
}

[[gnu::noinline]] void accept(Receive& receive, Arrival& arrival) {
    Peer& peer = arrival.peer;
    peer.ring.prepare_for(arrival.offer.size);  // again, as the peer has taken the lines back during a probe
    const Count here = peer.push.arrival == &arrival ? peer.push.received : held_bytes(arrival.offer);
    failing_job_on_error([&] {
        accept(receive, peer, arrival.envelope, arrival.label, arrival.offer,
               std::span(arrival.data(), here));
        free_arrival(arrival);
        if (!peer.is_local) peer.connection().flush_unless_burst(receive.is_background_work);
    });
}

// Packets

bool is_valid(const Envelope& envelope) { return envelope.source >= 0 && envelope.tag != any_tag; }

Receive* take_posted(Vci& vci, const Envelope& envelope) {
    MatchEntry* entry = vci.posted.find(envelope);
    if (entry) unpost(vci, *entry);
    return static_cast<Receive*>(entry);
}

Offer pushed_offer(Count size) { return {size, 0, Transfer::no_id, true, false}; }

[[gnu::noinline, gnu::flatten]] void keep_message(Peer& peer, const Envelope& envelope, Bytes data) {
    const Offer whole = pushed_offer(static_cast<Count>(data.size()));
    copy_bytes(keep(peer, envelope, whole).data(), data.data(), data.size());
}

// Returns whether a receive took it.
bool on_message(Peer& peer, const Envelope& envelope, Bytes data) {
    Receive* receive = take_posted(peer.vci, envelope);
    if (!receive) {
        keep_message(peer, envelope, data);
        return false;
    }
    const auto size = static_cast<Count>(data.size());
    note_match(*receive, peer, envelope, peer.label_heard, size);
    store(*receive, 0, data);
    receive->finish();
    peer.repay(size);
    return true;
}

void on_offer(Peer& peer, const Envelope& envelope, const Offer& offer) {
    require_well_formed(peer.push.received == peer.push.size);
    require_well_formed(offer.size >= 0 && held_bytes(offer) <= Peer::most_credit);
    peer.push = {.size = held_bytes(offer)};
    if (Receive* receive = take_posted(peer.vci, envelope))
        return accept(*receive, peer, envelope, peer.label_heard, offer, {});
    Arrival& arrival = keep(peer, envelope, offer);
    if (peer.push.size > 0) peer.push.arrival = &arrival;
}

void on_pushed(Peer& peer, Bytes data) {
    Peer::Push& push = peer.push;
    require_well_formed(static_cast<Count>(data.size()) <= push.size - push.received);
    if (push.receive) store(*push.receive, push.received, data);
    if (push.arrival) copy_many_bytes(push.arrival->data() + push.received, data.data(), data.size());
    if ((push.received += static_cast<Count>(data.size())) < push.size) return;
    if (push.receive) push.receive->finish();
    push = {};
}

[[gnu::noinline]] void on_first_part(Peer& peer, const std::byte* header, Count size, Bytes data) {
    on_offer(peer, read_as<Envelope>(header), pushed_offer(size));
    on_pushed(peer, data);
}

void on_fetched(Peer& peer, TransferId id, Count offset, Bytes data, Count size) {
    Receive& receive = peer.vci.ids.receive(id, peer);
    require_well_formed(offset >= 0 && size > 0 && size <= receive.unsettled &&
                        offset <= receive.status_.bytes - size);
    store(receive, offset, data);
    receive.settle(size);
}

// If the offer has been matched meanwhile, the send goes through, and its cancellation has lost.
void on_retract(Peer& peer, const Envelope& envelope, Bytes payload) {
    require_well_formed(payload.size() == sizeof(TransferId));
    const auto send = read_as<TransferId>(payload.data());
    if (!peer.retractable) start_listing_offers(peer);
    const auto listed = peer.retractable->find(send);
    if (listed == peer.retractable->end()) return;
    Arrival* const arrival = listed->second;
    require_well_formed(arrival->envelope == envelope);
    dequeue(*arrival);
    if (peer.push.arrival == arrival) peer.push.arrival = nullptr;
    if (arrival->offer.is_pushed) peer.repay(arrival->offer.size);
    peer.tell(PacketKind::retracted, Reference{.send = send, .amount = arrival->offer.awaited()});
    free_arrival(*arrival);
}

void on_memo(Vci& vci, const Envelope& envelope, Bytes payload) {
    constexpr std::size_t most_memos = 1024;
    require_well_formed(payload.size() <= Memo::capacity);
    if (vci.memos.size() == most_memos) vci.memos.pop_front();
    vci.memos.push_back({envelope, {reinterpret_cast<const char*>(payload.data()), payload.size()}});
}

Inspector* usual_inspector(Lane lane) { return checks_types_in(lane) ? &type_inspector() : nullptr; }

Envelope wanted_by(const Team& team, Address from) {
    return {team.context().in(from.lane), from.rank, from.tag};
}

Receive* post(Team& team, const Buffer& buffer, Address from, Activity* observer, Inspector* inspector,
              bool is_background_work) {
    Vci& vci = team.vci();
    const BiasedGuard guard(vci.lock);
    auto* receive = new (vci.blocks.take()) Receive(vci, buffer, wanted_by(team, from), observer);
    receive->inspector = inspector;
    if (is_background_work) vci.mark_as_background_work(*receive);
    note_event(events::Kind::receive_posted, receive->envelope, from.rank, buffer.bytes());
    if (MatchEntry* arrival = vci.unexpected.find(receive->envelope)) {
        dequeue(static_cast<Arrival&>(*arrival));
        accept(*receive, static_cast<Arrival&>(*arrival));
    } else {
        vci.posted.push(*receive);
        statistics_of(vci).posted_receives.add(1);
    }
    return receive;
}

}  // namespace

[[gnu::flatten]] void handle_message(Peer& peer, const Envelope& envelope, Bytes data) {
    require_well_formed(is_valid(envelope));
    on_message(peer, envelope, data);
}

[[gnu::noinline]] void handle_packet(Peer& peer, PacketKind kind, const std::byte* header, Bytes payload) {
    const auto envelope = read_as<Envelope>(header);
    const auto reference = read_as<Reference>(header);
    require_well_formed(kind > PacketKind::retract || is_valid(envelope));
    switch (kind) {
        case PacketKind::message: on_message(peer, envelope, payload); return;
        case PacketKind::offer:
            require_well_formed(payload.size() >= sizeof(Offer));
            on_offer(peer, envelope, read_as<Offer>(payload.data()));
            if (payload.size() > sizeof(Offer)) on_pushed(peer, payload.subspan(sizeof(Offer)));
            return;
        case PacketKind::first_part: break;
        case PacketKind::retract: return on_retract(peer, envelope, payload);
        case PacketKind::memo: return on_memo(peer.vci, envelope, payload);
        case PacketKind::label:
            require_well_formed(payload.size() == sizeof(Label));
            peer.label_heard = read_as<Label>(payload.data());
            return;
        case PacketKind::pushed: return on_pushed(peer, payload);
        case PacketKind::want: return serve_range(peer, reference, payload);
        case PacketKind::data:
            return on_fetched(peer, reference.receive, reference.amount, payload,
                              static_cast<Count>(payload.size()));
        case PacketKind::wrote:
            require_well_formed(peer.is_local);
            return on_fetched(peer, reference.receive, 0, {}, reference.amount);
        case PacketKind::settled:
        case PacketKind::settled_late:
        case PacketKind::retracted: return settle_send(peer, reference, kind);
        case PacketKind::credit:
            require_well_formed(reference.amount > 0 && reference.amount <= Peer::most_credit - peer.credit);
            peer.credit += reference.amount;
            return;
        case PacketKind::census: return hear_census(peer, payload);
        case PacketKind::farewell:
            require_well_formed(!peer.is_local && !is_of_own_job(peer.process));
            return peer.connection().hear_farewell();
    }
    require_well_formed(false);
}

[[gnu::flatten]] void drain(Peer& peer, shm::RingReader& ring) {
    constexpr int most_records = 64;  // then the other rings get their turn
    constexpr std::size_t longest_quick = 2048;
    for (int records = 1;; ++records) {
        const shm::Record record = ring.take(peer.ring.chunks);
        if (record.chunk != 0) peer.payload_reader.start_on(record, ring);
        const auto kind = static_cast<PacketKind>(record.kind);
        // A message is often answered by one like it, whose lines can travel while this one is handled. But
        // the peer polls them, and takes them back if they come before the answer is ready.
        if (records == 1 && record.chunk == 0) peer.ring.prepare_for(record.size);
        bool has_had_enough = false;
        if (kind == PacketKind::message) [[likely]] {
            // The next message is better off in the ring than copied aside before its receive is posted.
            // A lone one that was copied aside is what a probe waits for.
            const bool is_lone = peer.vci.unexpected.empty();
            const bool was_taken = on_message(peer, read_as<Envelope>(record.header), record.payload());
            has_had_enough = (was_taken || is_lone) && peer.vci.posted.empty();
        } else if (kind == PacketKind::first_part) {
            on_first_part(peer, record.header, record.note, record.payload());
        } else {
            handle_packet(peer, kind, record.header, record.payload());
        }
        if (record.chunk != 0) {
            peer.ring.prepare_for(record.size);
            ring.recycle(record, peer.ring.chunks);
        }
        // After a long payload, the writer may need the room, and this process may have data of its own to
        // send.
        has_had_enough |= record.size > longest_quick || records == most_records;
        if (!has_had_enough && ring.has_record()) continue;
        ring.expect_more_like(record, peer.ring);
        return ring.release();
    }
}

[[gnu::flatten]] bool try_to_hand_over(Peer& self, const Envelope& envelope, const ConstBuffer& data) {
    Receive* receive = take_posted(self.vci, envelope);
    if (!receive) return false;
    note_match(*receive, self, envelope, self.label_heard, data.bytes());
    if (data.is_contiguous()) {
        store(*receive, 0, std::span(data.data(), data.bytes()));
    } else {
        copy(data, receive->buffer);
    }
    receive->finish();
    the_device().sleepers.wake();
    return true;
}

void drop_unexpected_messages(Vci& vci, ProcessId first, ProcessId end) {
    for (MatchEntry* next = vci.unexpected.oldest(); next;) {
        auto& arrival = static_cast<Arrival&>(*std::exchange(next, next->newer));
        if (arrival.peer.process < first || arrival.peer.process >= end) continue;
        dequeue(arrival);
        free_arrival(arrival);
    }
}

[[gnu::flatten]] void Receive::destroy() { recycle(*this); }

void Receive::cancel() {
    const BiasedGuard guard(vci()->lock);
    try_to_cancel();
}

bool Receive::try_to_cancel() {
    if (done() || peer) return done();
    unpost(*vci(), *this);
    status_.cancelled = true;
    finish();
    return true;
}

[[gnu::flatten]] RequestPtr start_receive(Team& team, const Buffer& buffer, Address from,
                                          Activity* observer) {
    // An observer is an activity, which the helper thread knows of already.
    const bool is_background_work =
        buffer.bytes() >= background_size && returns_to_application(from.lane) && !observer;
    RequestPtr request(post(team, buffer, from, observer, usual_inspector(from.lane), is_background_work));
    if (is_background_work && !request->done()) leave_to_helper();
    return request;
}

[[gnu::flatten]] RequestPtr start_inspected_receive(Team& team, const Buffer& buffer, Address from,
                                                    Activity* observer, Inspector& inspector) {
    return RequestPtr(post(team, buffer, from, observer, &inspector, false));
}

[[gnu::flatten]] void receive(Team& team, const Buffer& buffer, Address from, Status& status) {
    const RequestPtr request(post(team, buffer, from, nullptr, usual_inspector(from.lane), false));
    finish_receive(*request, status);
}

void finish_receive(const Request& receive, Status& status) {
    wait(receive);
    status = receive.status();
    if (receive.error()) throw *receive.error();
}

bool peek(Team& team, Address from, Status& status) {
    const BiasedGuard guard(team.vci().lock);
    const MatchEntry* arrival = team.vci().unexpected.find(wanted_by(team, from));
    if (arrival) status = status_of(static_cast<const Arrival&>(*arrival));
    return arrival != nullptr;
}

Arrival* claim(Team& team, Address from, Status& status) {
    const BiasedGuard guard(team.vci().lock);
    auto* arrival = static_cast<Arrival*>(team.vci().unexpected.find(wanted_by(team, from)));
    if (!arrival) return nullptr;
    dequeue(*arrival);
    status = status_of(*arrival);
    return arrival;
}

RequestPtr start_receive(Team& team, const Buffer& buffer, Arrival& message) {
    Vci& vci = team.vci();
    Receive* receive = nullptr;
    {
        const BiasedGuard guard(vci.lock);
        receive = new (vci.blocks.take()) Receive(vci, buffer, message.envelope, nullptr);
        receive->inspector = usual_inspector(Context::lane_of(receive->envelope.context));
        vci.mark_as_background_work(*receive);
        accept(*receive, message);
    }
    if (!receive->done()) leave_to_helper();
    return RequestPtr(receive);
}

}  // namespace methane::device
