#include "device/vci.hpp"

#include "device/device.hpp"
#include "device/protocol.hpp"

namespace methane::device {

TransferId TransferTable::id_of(Transfer& transfer) {
    if (transfer.id != Transfer::no_id) return transfer.id;
    if (spare_ids_.empty()) {
        transfers_.push_back(&transfer);
        return transfer.id = static_cast<TransferId>(transfers_.size() - 1);
    }
    transfer.id = spare_ids_.back();
    spare_ids_.pop_back();
    transfers_[transfer.id] = &transfer;
    return transfer.id;
}

void TransferTable::forget(TransferId id) {
    transfers_[id] = nullptr;
    spare_ids_.push_back(id);
}

Transfer* TransferTable::look_up(TransferId id, const Peer& peer, bool is_send) const {
    Transfer* transfer = id < transfers_.size() ? transfers_[id] : nullptr;
    return transfer && transfer->peer == &peer && transfer->is_send == is_send ? transfer : nullptr;
}

Transfer& TransferTable::find(TransferId id, const Peer& peer, bool is_send) const {
    Transfer* transfer = look_up(id, peer, is_send);
    require_well_formed(transfer != nullptr);
    return *transfer;
}

void Transfer::settle(Count amount) {
    if ((unsettled -= amount) != 0) return;
    if (is_timed) peer->way_chooser->end(Clock::now());
    finish();
}

void Vci::close() {
    is_in_use = false;
    network.reset();  // first, as its completions refer to the peers
    drop_unexpected_messages(*this);
    peers_with_backlog.clear();
    peers_by_stream_ = {};
    peers_.clear();
    annexes_.clear();
    inbox_.reset();
}

Peer& Vci::peer_at(ProcessId process, int remote_vci) {
    return peers_.try_emplace(key_of(process, remote_vci), *this, process, remote_vci).first->second;
}

Peer& Vci::meet(ProcessId process, int stream) {
    const int remote_vci = stream == 0 ? 0 : stream % vci_count(process);
    std::vector<Peer*>& known = peers_by_stream_[stream];
    known.resize(std::max<std::size_t>(known.size(), process + 1));
    return *(known[process] = &peer_at(process, remote_vci));
}

std::vector<Transfer*> Vci::transfers_under_way() {
    std::vector<Transfer*> transfers = ids.all();
    for (MatchEntry* entry = posted.oldest(); entry; entry = entry->newer)
        transfers.push_back(static_cast<Receive*>(entry));
    for (auto& [key, peer] : peers_) {
        for (Send* send = peer.sends.oldest(); send; send = send->newer) transfers.push_back(send);
        transfers.push_back(peer.push.receive);
    }
    std::erase(transfers, nullptr);
    return transfers;
}

bool Vci::work_off_backlogs() {
    bool sent = false;
    std::erase_if(peers_with_backlog, [&](Peer* peer) {
        sent |= fetch_postponed(*peer);
        sent |= send_backlog(*peer);
        peer->is_listed_with_backlog = peer->has_backlog();
        return !peer->is_listed_with_backlog;
    });
    return sent;
}

ProcessId Vci::rank_at_seat(int seat) { return the_device().directory.process_of(seat); }

}  // namespace methane::device
