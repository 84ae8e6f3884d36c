#include "device/network.hpp"

#include "device/device.hpp"
#include "device/frame.hpp"
#include "device/network_access.hpp"
#include "device/protocol.hpp"
#include "diagnosis/spokesman.hpp"

namespace methane::device {

void lose_peer(int process, const char* reason) {
    diagnosis::let_cause_come_first(pmi::client());
    fail_job(fmt::format("the connection to {} failed: {}", describe(process), reason));
}

Network::Network(Vci& vci, const netmod::Netmod& its_table)
    : table(its_table),
      worker(*table.open_worker(
          {.owner = this, .deliver = deliver, .peer_failed = on_peer_failed, .deliver_split = deliver_split},
          limits)),
      vci_(vci) {
    constexpr std::size_t longest_frame = 256 * kibibyte;
    limits.active_message = std::min(limits.active_message, longest_frame);
    if (!table.send_split || limits.active_message < netmod::longest_head) limits.tail = 0;
}

Network::~Network() { table.close_worker(worker); }

Frame& Network::new_frame() {
    auto frame = std::make_unique<Frame>();
    frame->bytes.reset(new std::byte[limits.active_message]);
    return *frames_.emplace_back(std::move(frame));
}

void Network::flush_all() {
    while (!filling_.empty()) filling_.oldest()->flush_for_poll();
}

void Network::handle_postponed() {
    while (!postponed_.empty()) {
        Connection* const connection = postponed_.back();
        postponed_.pop_back();
        connection->catch_up();
    }
}

[[gnu::flatten]] void Network::deliver(void* owner, netmod::Bytes frame) noexcept {
    deliver_split(owner, frame, {});
}

void Network::deliver_split(void* owner, netmod::Bytes head, netmod::Bytes tail) noexcept {
    failing_job_on_error([&] { static_cast<Network*>(owner)->receive(head, tail); });
}

// Packets from a local peer may name addresses, so no frame may pass for one of those.
void Network::receive(netmod::Bytes frame, netmod::Bytes tail) {
    require_well_formed(frame.size() >= sizeof(FrameHeader));
    const auto header = read_as<FrameHeader>(frame.data());
    const int member = header.member, remote_vci = header.vci;
    Peer* peer = last_sender_;
    if (header.is_from_other_job) {
        require_well_formed(frame.size() >= most_frame_overhead);
        peer = vci_.peer_in_junction(read_as<std::uint64_t>(&frame[sizeof header]), member, remote_vci);
        if (!peer) return;
    } else if (!peer || peer->process != member || peer->remote_vci != remote_vci) {
        require_well_formed(is_of_own_job(member));
        peer = last_sender_ = &vci_.peer_at(member, remote_vci);
    }
    require_well_formed(!peer->is_local);
    const netmod::Bytes packets =
        frame.subspan(header.is_from_other_job ? most_frame_overhead : sizeof header);
    peer->connection().receive(header.sequence, packets, tail);
}

// Where a job does not leave the network together, its launcher reports its ranks' deaths.
void Network::on_peer_failed(void* owner, int process, const char* reason) noexcept {
    if (is_of_own_job(process)) {
        const Device& device = the_device();
        if (device.directory.needs_network() && !device.ranks_may_exit_suddenly) lose_peer(process, reason);
        return;
    }
    for (Peer* peer : static_cast<Network*>(owner)->vci_.peers_of(process, 1))
        if (!peer->is_local) peer->connection().note_failure(reason);
}

netmod::Completion& PayloadCompletion::expect(Transfer& owner, Count bytes) {
    transfer = &owner;
    size = bytes;
    ++owner.vci()->network->payloads_in_flight;
    finish = [](netmod::Completion& completion, const char* failure) noexcept {
        const auto& payload = static_cast<PayloadCompletion&>(completion);
        if (Network* network = payload.transfer->vci()->network.get()) --network->payloads_in_flight;
        if (!failure) return payload.transfer->settle(payload.size);
        if (!the_device().is_stopping) lose_peer(payload.transfer->peer->process, failure);
    };
    return *this;
}

const netmod::Netmod* active_netmod() { return running_device ? running_device->netmod.load() : nullptr; }

const netmod::Limits& network_limits(const Team& team) { return team.vci().network->limits; }

NetworkAccess::NetworkAccess(Team& team) : team_(team), guard_(team.vci().lock) {
    team.vci().network->expect_answer();
}

netmod::Worker& NetworkAccess::worker() const { return team_.vci().network->worker; }

void NetworkAccess::flush() const { team_.vci().network->flush(); }

netmod::Endpoint& NetworkAccess::endpoint(ProcessId process) const {
    return team_.vci().peer(process, team_.context().stream()).connection().endpoint();
}

}  // namespace methane::device
