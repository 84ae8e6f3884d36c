// A VCI's share of each junction: an inbox, and the peers of other jobs.
#include <algorithm>

#include "device/device.hpp"
#include "device/other_jobs.hpp"
#include "device/progress.hpp"
#include "device/team.hpp"

namespace methane::device {
namespace {

bool is_gone(Peer& peer, Junction& junction) {
    if (!peer.is_local) return peer.connection().has_ended();
    const shm::Member& member = junction.machine().member(junction.seat_of(peer.process));
    return member.has_left || !shm::Doorbell::has_owner(member.button);
}

bool has_transfers(Team& team) {
    const auto is_its = [&](const Transfer& transfer) {
        const Envelope& envelope = transfer.is_send ? static_cast<const Send&>(transfer).envelope
                                                    : static_cast<const Receive&>(transfer).envelope;
        return envelope.context == team.context().in(Lane::user);
    };
    Vci& vci = team.vci();
    const BiasedGuard guard(vci.lock);
    for (const Peer* peer : vci.peers_with_backlog)
        for (const Send* send = peer->sends.oldest(); send; send = send->newer)
            if (is_its(*send)) return true;
    return vci.ids.any_of(is_its);
}

}  // namespace

void wait_for_transfers(Team& team) {
    wait_until(&team.vci(), [&] { return !has_transfers(team); });
}

void Vci::open_annex(Junction& junction) { annexes_.emplace_back(junction, index); }

Vci::Annex::Annex(Junction& its_junction, int vci) : junction(its_junction), inbox(junction.machine(), vci) {}

bool Vci::poll_annexes(bool thorough) {
    bool rings_were_busy = false;
    for (Annex& annex : annexes_) {
        rings_were_busy |= poll_inbox(annex.inbox, thorough, [&](int seat) {
            return annex.junction.process_at(annex.junction.neighbors()[seat]);
        });
    }
    return rings_were_busy;
}

Peer* Vci::peer_in_junction(std::uint64_t id, int member, int remote_vci) {
    for (const Annex& annex : annexes_) {
        const Junction& junction = annex.junction;
        if (junction.id() != id) continue;
        require_well_formed(member < junction.size() && !junction.is_of_own_job(member));
        const ProcessId process = junction.process_at(member);
        require_well_formed(remote_vci < junction.card_of(process).vcis &&
                            !junction.shares_memory_with(process));
        return &peer_at(process, remote_vci);
    }
    return nullptr;
}

std::vector<Peer*> Vci::peers_of(ProcessId first, int count) {
    std::vector<Peer*> found;
    for (std::int64_t key = key_of(first, 0); key < key_of(first + count, 0); ++key)
        if (const auto entry = peers_.find(key); entry != peers_.end()) found.push_back(&entry->second);
    return found;
}

Parting Vci::take_leave(Junction& junction) {
    Parting parting = Parting::complete;
    for (Peer* peer : peers_of(junction.first(), junction.size())) {
        const auto is_its = [&](const Transfer& transfer) { return transfer.peer == peer; };
        if (peer->has_backlog() || peer->push.receive || ids.any_of(is_its)) {
            parting = std::min(parting, is_gone(*peer, junction) ? Parting::abandoned : Parting::under_way);
        } else if (!peer->is_local) {
            parting = std::min(parting, peer->connection().take_leave());
        }
    }
    return parting;
}

void Vci::look_for_lost_peers(const Junction& junction) {
    for (Peer* peer : peers_of(junction.first(), junction.size()))
        if (!peer->is_local) peer->connection().end_job_if_lost();
}

void Vci::close_annex(const Junction& junction) {
    const auto is_its = [&](const Peer* peer) { return junction.gave_id(peer->process); };
    drop_unexpected_messages(*this, junction.first(), junction.first() + junction.size());
    std::erase_if(peers_with_backlog, is_its);
    for (Peer* peer : peers_of(junction.first(), junction.size())) {
        if (!peer->is_local) peer->connection().disconnect();
        for (std::vector<Peer*>& known : peers_by_stream_)
            if (peer->process < std::ssize(known)) known[peer->process] = nullptr;
        peers_.erase(key_of(peer->process, peer->remote_vci));
    }
    annexes_.remove_if([&](const Annex& annex) { return &annex.junction == &junction; });
}

}  // namespace methane::device
