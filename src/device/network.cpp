#include "device/network.hpp"

#include <algorithm>

#include "device/device.hpp"
#include "device/network_access.hpp"
#include "device/protocol.hpp"
#include "diagnosis/spokesman.hpp"

namespace methane::device {
namespace {

struct FrameHeader {
    std::uint64_t junction;        // 0 within a job
    std::uint32_t member_and_vci;  // of the sender; within a job, the member is its rank
    std::uint32_t sequence;
};

// A packet is its kind and size in one word, its header and its payload.
using KindAndSize = std::uint32_t;
constexpr std::size_t packet_overhead = sizeof(KindAndSize) + packet_header_size;
constexpr std::size_t longest_frame = 256 * kibibyte;
constexpr int most_frames_in_flight = 16;
constexpr std::uint32_t most_frames_overtaken = 1 << 24;

[[noreturn]] void lose_peer(int process, const char* reason) {
    diagnosis::let_cause_come_first(pmi::client());
    fail_job(fmt::format("the connection to {} failed: {}", describe(process), reason));
}

}  // namespace

Network::Network(Vci& vci, const netmod::Netmod& its_table)
    : table(its_table),
      worker(*table.open_worker({.owner = this, .deliver = deliver, .peer_failed = on_peer_failed}, limits)),
      vci_(vci) {
    limits.active_message = std::min(limits.active_message, longest_frame);
}

Network::~Network() { table.close_worker(worker); }

Frame& Network::take_frame() {
    if (spare_frames_.empty()) {
        auto frame = std::make_unique<Frame>();
        frame->bytes.reset(new std::byte[limits.active_message]);
        return *frames_.emplace_back(std::move(frame));
    }
    Frame& frame = *spare_frames_.back();
    spare_frames_.pop_back();
    return frame;
}

void Network::flush_all() {
    while (!filling_.empty()) filling_.oldest()->flush();
}

void Network::handle_postponed() {
    while (!postponed_.empty()) {
        Connection* const connection = postponed_.back();
        postponed_.pop_back();
        connection->catch_up();
    }
}

void Network::deliver(void* owner, netmod::Bytes frame) noexcept {
    failing_job_on_error([&] { static_cast<Network*>(owner)->receive(frame); });
}

// Packets from a local peer may name addresses, so no frame may pass for one of those.
void Network::receive(netmod::Bytes frame) {
    require_well_formed(frame.size() >= sizeof(FrameHeader));
    const auto header = read_as<FrameHeader>(frame.data());
    const auto member = static_cast<int>(header.member_and_vci / most_vcis);
    const auto remote_vci = static_cast<int>(header.member_and_vci % most_vcis);
    require_well_formed(header.junction != 0 || is_of_own_job(member));
    Peer* const peer = header.junction == 0 ? &vci_.peer_at(member, remote_vci)
                                            : vci_.peer_in_junction(header.junction, member, remote_vci);
    if (!peer) return;
    require_well_formed(!peer->is_local);
    peer->connection().receive(header.sequence, frame.subspan(sizeof header));
}

// A job whose netmod came late does not leave the network together; its launcher reports its ranks' deaths.
void Network::on_peer_failed(void* owner, int process, const char* reason) noexcept {
    if (is_of_own_job(process)) {
        if (the_device().directory.needs_network()) lose_peer(process, reason);
        return;
    }
    for (Peer* peer : static_cast<Network*>(owner)->vci_.peers_of(process, 1))
        if (!peer->is_local) peer->connection().note_failure(reason);
}

Connection::Connection(Network& network, Peer& peer)
    : network_(network), peer_(peer), own_member_(own_process()) {
    if (is_of_own_job(peer.process)) return;
    const Junction& junction = the_device().junctions.of(peer.process);
    junction_ = junction.id();
    own_member_ = junction.own_member();
}

netmod::Endpoint& Connection::endpoint() {
    if (!endpoint_) {
        const std::string address = network_address(peer_.process, peer_.remote_vci);
        endpoint_ = network_.table.connect(network_.worker, address, peer_.process);
    }
    return *endpoint_;
}

Count Connection::largest_payload() const {
    return static_cast<Count>((network_.limits.active_message - sizeof(FrameHeader) - packet_overhead) /
                              cache_line * cache_line);
}

std::byte* Connection::claim(std::size_t size) {
    if (frame_ && frame_->size + packet_overhead + size > network_.limits.active_message) flush();
    if (!frame_) {
        if (frames_in_flight_ == most_frames_in_flight) return nullptr;
        frame_ = &network_.take_frame();
        frame_->finish = on_sent;
        frame_->connection = this;
        frame_->size = sizeof(FrameHeader);
        network_.filling_.push(*this);
    }
    return frame_->bytes.get() + frame_->size + packet_overhead;
}

void Connection::publish(PacketKind kind, std::span<const std::byte> header, std::size_t size) {
    std::byte* packet = frame_->bytes.get() + frame_->size;
    const auto kind_and_size = static_cast<KindAndSize>(size << 8 | static_cast<std::size_t>(kind));
    std::memcpy(packet, &kind_and_size, sizeof kind_and_size);
    std::memcpy(packet + sizeof kind_and_size, header.data(), packet_header_size);
    frame_->size += packet_overhead + size;
    ++balance_;
}

void Connection::flush() {
    if (!frame_) return;
    Frame& frame = *std::exchange(frame_, nullptr);
    const FrameHeader header{junction_, static_cast<std::uint32_t>(own_member_ * most_vcis + peer_.vci.index),
                             next_sent_++};
    std::memcpy(frame.bytes.get(), &header, sizeof header);
    ++frames_in_flight_;
    ++network_.frames_in_flight_;
    network_.filling_.remove(*this);
    flushed_at_poll_ = network_.polls_;
    network_.expect_answer();
    if (is_mute_ || network_.table.send_active(endpoint(), {frame.bytes.get(), frame.size}, frame) ==
                        netmod::Posted::done)
        on_sent(frame, nullptr);
}

void Connection::on_sent(netmod::Completion& completion, const char* failure) noexcept {
    auto& frame = static_cast<Frame&>(completion);
    Connection& connection = *frame.connection;
    if (failure && !the_device().is_stopping) {
        const bool loses_data = !frame.settlements.empty() && !connection.has_heard_farewell_;
        if (connection.junction_ == 0 || loses_data) lose_peer(connection.peer_.process, failure);
        connection.note_failure(failure);
    }
    for (const auto& [send, amount] : frame.settlements) send->settle(amount);
    frame.settlements.clear();
    --connection.frames_in_flight_;
    --connection.network_.frames_in_flight_;
    connection.network_.spare_frames_.push_back(&frame);
}

// A packet may need an answer, and so an endpoint, which must not be made during a delivery: UCX's TCP
// transport would move the socket that it is reading to the new endpoint, and crash.
void Connection::receive(std::uint32_t sequence, netmod::Bytes packets) {
    if (sequence != next_expected_ || !endpoint_) {
        require_well_formed(sequence - next_expected_ <= most_frames_overtaken &&
                            !early_frames_.contains(sequence));
        early_frames_[sequence].assign(packets.begin(), packets.end());
        if (sequence == next_expected_) network_.postponed_.push_back(this);
        return;
    }
    handle(packets);
    catch_up();
}

void Connection::catch_up() {
    while (const auto next = early_frames_.extract(next_expected_)) handle(next.mapped());
}

void Connection::handle(netmod::Bytes packets) {
    ++next_expected_;
    while (!packets.empty()) {
        require_well_formed(packets.size() >= packet_overhead);
        const auto kind_and_size = read_as<KindAndSize>(packets.data());
        const std::size_t size = kind_and_size >> 8;
        require_well_formed(size <= packets.size() - packet_overhead);
        --balance_;
        handle_packet(peer_, static_cast<PacketKind>(kind_and_size), packets.data() + sizeof kind_and_size,
                      packets.subspan(packet_overhead, size));
        packets = packets.subspan(packet_overhead + size);
    }
}

void Connection::say_farewell() {
    if (is_mute_ || !claim(0)) return;
    publish(PacketKind::farewell, bytes_of(Reference{}), 0);
    flush();
    is_mute_ = true;
}

void Connection::hear_farewell() {
    has_heard_farewell_ = true;
    say_farewell();
    // With the link full, the answer follows what waits for it.
    if (!is_mute_) peer_.tell(PacketKind::farewell, Reference{});
}

Parting Connection::take_leave() {
    flush();
    const bool has_talked = next_sent_ != 0 || next_expected_ != 0 || !early_frames_.empty();
    if (has_talked && !has_ended()) {
        say_farewell();
        return Parting::under_way;
    }
    if (frames_in_flight_ == 0) return Parting::complete;
    return failure_.empty() ? Parting::under_way : Parting::abandoned;
}

void Connection::note_failure(const char* reason) {
    if (!failure_.empty()) return;
    failure_ = reason;
    failure_time_ = Clock::now();
    is_mute_ = true;
}

void Connection::end_job_if_lost() const {
    constexpr Clock::duration time_for_farewell = 1s;
    const bool owes_farewell = !has_heard_farewell_ && (next_sent_ != 0 || next_expected_ != 0);
    if (owes_farewell && !failure_.empty() && Clock::now() - failure_time_ > time_for_farewell)
        lose_peer(peer_.process, failure_.c_str());
}

void Connection::disconnect() {
    is_mute_ = true;
    flush();
    if (endpoint_ && network_.table.disconnect) network_.table.disconnect(*endpoint_);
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

NetworkAccess::NetworkAccess(Team& team) : team_(team), guard_(team.vci().lock) {
    team.vci().network->expect_answer();
}

netmod::Worker& NetworkAccess::worker() const { return team_.vci().network->worker; }

netmod::Endpoint& NetworkAccess::endpoint(ProcessId process) const {
    return team_.vci().peer(process, team_.context().stream()).connection().endpoint();
}

}  // namespace methane::device
