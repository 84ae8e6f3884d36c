#pragma once

#include <algorithm>
#include <list>
#include <optional>
#include <unordered_map>

#include "base/biased_lock.hpp"
#include "device/context.hpp"
#include "device/inspection.hpp"
#include "device/protocol.hpp"
#include "shm/inbox.hpp"

namespace methane::device {

class Junction;

// The transfers that peers may name in packets.
class TransferTable {
public:
    TransferId id_of(Transfer& transfer);
    void forget(TransferId id);
    const std::vector<Transfer*>& all() const { return transfers_; }  // with nulls
    template <typename Test>
    bool any_of(Test test) const {
        return std::any_of(transfers_.begin(), transfers_.end(),
                           [&](const Transfer* transfer) { return transfer && test(*transfer); });
    }
    Send* send_if_any(TransferId id, const Peer& peer) const {
        return static_cast<Send*>(look_up(id, peer, true));
    }
    // These throw unless `peer` has such a transfer with this id.
    Send& send(TransferId id, const Peer& peer) const { return static_cast<Send&>(find(id, peer, true)); }
    Receive& receive(TransferId id, const Peer& peer) const {
        return static_cast<Receive&>(find(id, peer, false));
    }

private:
    Transfer* look_up(TransferId id, const Peer& peer, bool is_send) const;
    Transfer& find(TransferId id, const Peer& peer, bool is_send) const;

    std::vector<Transfer*> transfers_;
    std::vector<TransferId> spare_ids_;
};

// A virtual communication interface: all the state of the teams that share one lock. Threads that use
// different ones do not meet. All that is not atomic is guarded by `lock`.
class alignas(sharing_distance) Vci {
public:
    explicit Vci(int its_index) : index(its_index) {}

    void open_inbox(shm::Machine& machine) { inbox_.emplace(machine, index); }
    // Lets go of the rings, the worker and the messages that nobody received.
    void close();

    // A team's stream picks a VCI in each process, which may have fewer of them than this one.
    Peer& peer(ProcessId process, int stream) {
        const std::vector<Peer*>& known = peers_by_stream_[stream];
        if (static_cast<std::size_t>(process) < known.size() && known[process]) [[likely]]
            return *known[process];
        return meet(process, stream);
    }
    Peer& peer_at(ProcessId process, int remote_vci);

    // For the peers of other jobs; see annex.cpp.
    void open_annex(Junction& junction);
    // Null if the junction has gone.
    Peer* peer_in_junction(std::uint64_t id, int member, int remote_vci);
    std::vector<Peer*> peers_of(ProcessId first, int count);
    void look_for_lost_peers(const Junction& junction);
    // Call it until the parting is complete; only then may the annex close.
    Parting take_leave(Junction& junction);
    void close_annex(const Junction& junction);

    // Returns whether anything happened. `thorough` leaves nothing for later, as is needed before sleeping.
    bool poll(bool thorough) {
        const bool rings_were_busy = poll_inbox(*inbox_, thorough, rank_at_seat);
        const bool has_more_to_do = network || !peers_with_backlog.empty() || !annexes_.empty();
        return (has_more_to_do && poll_links(rings_were_busy, thorough)) || rings_were_busy;
    }
    // True once in many polls: a thread that keeps to this VCI must look after the others too.
    bool is_others_turn() {
        const std::uint32_t polls = polls_.load(std::memory_order_relaxed) + 1;
        polls_.store(polls, std::memory_order_relaxed);
        return polls % 256 == 0;
    }
    // Whether a thread has kept to this VCI since the last call. Others then stay out of its way.
    bool is_looked_after() {
        const std::uint32_t polls = polls_.load(std::memory_order_relaxed);
        if (polls_at_last_look_.load(std::memory_order_relaxed) == polls) return false;
        polls_at_last_look_.store(polls, std::memory_order_relaxed);
        return true;
    }
    bool is_sending() const { return !peers_with_backlog.empty() || (network && network->is_sending()); }
    // Those that will yet touch their buffers. A send may be listed twice.
    std::vector<Transfer*> transfers_under_way();
    bool has_background_work() const { return background_transfers > 0 || is_sending(); }
    void mark_as_background_work(Transfer& transfer) {
        transfer.is_background_work = true;
        ++background_transfers;
    }

    static constexpr std::size_t block_size = std::max(sizeof(Send), sizeof(Receive));

    BiasedLock lock;
    const int index;
    int background_transfers = 0;
    PostedReceives posted;
    UnexpectedMessages unexpected;
    BlockPool<block_size> blocks;  // for transfers and short arrivals
    TransferTable ids;
    std::vector<Peer*> peers_with_backlog;
    std::list<Memo> memos;
    std::unique_ptr<Network> network;
    std::atomic<bool> is_in_use{false};  // by a team; until then it is not polled

private:
    struct Annex {
        Annex(Junction& its_junction, int vci);

        Junction& junction;
        shm::Inbox inbox;
    };

    template <typename ProcessAtSeat>
    bool poll_inbox(shm::Inbox& inbox, bool thorough, ProcessAtSeat process_at_seat) {
        if (thorough) inbox.check_unwatched_rings();
        return inbox.poll([&](shm::Inbox::Source& source) {
            if (!source.user) [[unlikely]] {
                const shm::RingControl& origin = source.ring.control();
                source.user = &peer_at(process_at_seat(origin.writer), origin.writer_inbox);
            }
            drain(*static_cast<Peer*>(source.user), source.ring);
        });
    }
    static std::int64_t key_of(ProcessId process, int remote_vci) {
        return std::int64_t{process} * most_vcis + remote_vci;
    }

    Peer& meet(ProcessId process, int stream);
    static ProcessId rank_at_seat(int seat);
    bool poll_annexes(bool thorough);
    // Inline for the reason that Network::poll is.
    bool poll_links(bool rings_were_busy, bool thorough) {
        bool happened = !annexes_.empty() && poll_annexes(thorough);
        if (network) happened |= network->poll(rings_were_busy || happened, thorough);
        if (!peers_with_backlog.empty()) happened |= work_off_backlogs();
        if (network) happened |= network->flush();
        return happened;
    }
    bool work_off_backlogs();

    std::atomic<std::uint32_t> polls_{0}, polls_at_last_look_{0};
    std::optional<shm::Inbox> inbox_;
    std::list<Annex> annexes_;
    std::array<std::vector<Peer*>, most_vcis> peers_by_stream_;
    std::unordered_map<std::int64_t, Peer> peers_;
};

// Dropping the datatype may free its handle, which is no work for under the lock.
template <typename Kind>
void recycle(Kind& transfer) {
    Vci& owner = *transfer.vci();
    transfer.~Kind();
    const BiasedGuard guard(owner.lock);
    owner.blocks.give(&transfer);
}

inline void Transfer::finish() {
    Vci& owner = *vci();
    if (id != no_id) [[unlikely]]
        owner.ids.forget(id);
    owner.background_transfers -= is_background_work ? 1 : 0;
    // The observer outlives this call, as releasing a transfer takes the lock.
    Activity* const observer = observer_;
    set_done();
    if (observer) observer->wake();
}

}  // namespace methane::device
