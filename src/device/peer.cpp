#include "device/peer.hpp"

#include <algorithm>
#include <bit>

#include "device/device.hpp"

namespace methane::device {
namespace {

// Generous, because programs that lean on buffering are common, though the standard calls them unsafe.
Count credit_per_peer(int job_size) {
    return std::clamp(128 * mebibyte / job_size, 256 * kibibyte, Peer::most_credit);
}

}  // namespace

Peer::Peer(Vci& its_vci, ProcessId its_process, int its_remote_vci)
    : credit(credit_per_peer(own_job().size)),
      vci(its_vci),
      process(its_process),
      remote_vci(its_remote_vci),
      is_local(shares_memory_with(its_process)),
      repayment_(credit / 4) {}

Connection& Peer::connection() {
    if (!connection_) connection_ = std::make_unique<Connection>(*vci.network, *this);
    return *connection_;
}

// The reader copies one fragment out while the writer copies the next in. Shorter fragments start that overlap
// sooner, which is what a blocking send waits for. Longer ones cost fewer hand-overs.
Count Peer::fragment_size(Count size, bool is_awaited) {
    if (!is_local) return connection().largest_payload();
    open_ring();
    if (size > 4 * kibibyte) ring.widen();
    const Count shortest = !is_awaited ? 32 * kibibyte : size <= 8 * kibibyte ? shortest_fragment : 8 * kibibyte;
    const auto eighth = static_cast<Count>(std::bit_ceil(static_cast<std::uint64_t>(size / 8)));
    return std::min(std::clamp(eighth, shortest, 64 * kibibyte), static_cast<Count>(ring.largest_payload()));
}

void Peer::open_ring() {
    if (ring.is_open()) return;
    Directory& directory = the_device().directory;
    ring.open(directory.machine(), vci.index, directory.member_of(process), remote_vci);
}

std::byte* Peer::claim(std::size_t size) {
    if (!is_local) return connection().claim(size);
    open_ring();
    if (std::byte* room = ring.claim(size)) return room;
    if (size > shm::Cell::capacity) ring.widen();
    return nullptr;
}

void Peer::settle_when_sent(Send& send, Count amount) {
    if (is_local) {
        send.settle(amount);
    } else {
        connection().settle_when_sent(send, amount);
    }
}

bool Peer::try_to_tell(const Notice& notice, std::span<const std::byte> payload) {
    std::byte* room = claim(payload.size());
    if (!room) return false;
    std::copy(payload.begin(), payload.end(), room);
    publish(notice.kind, notice.header, payload.size());
    return true;
}

void Peer::tell_what_waits() {
    while (!notices_.empty() && try_to_tell(notices_.front(), notices_.front().payload)) notices_.pop_front();
}

void Peer::note_backlog() {
    if (!std::exchange(is_listed_with_backlog, true)) vci.peers_with_backlog.push_back(this);
}

}  // namespace methane::device
