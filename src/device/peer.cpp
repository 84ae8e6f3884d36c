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

Count Peer::fragment_size(Count size) {
    if (!is_local) return connection().largest_payload();
    // The reader copies one fragment out while the writer copies the next in. Shorter fragments start that
    // overlap sooner, and longer ones cost fewer hand-overs.
    constexpr Count shortest = 2 * kibibyte;
    if (size > static_cast<Count>(ring.largest_payload()) && ring.is_open()) ring.widen();
    const auto eighth = static_cast<Count>(std::bit_ceil(static_cast<std::uint64_t>(size / 8)));
    return std::clamp(eighth, shortest, static_cast<Count>(ring.largest_payload()));
}

std::byte* Peer::claim(std::size_t size) {
    if (!is_local) return connection().claim(size);
    if (!ring.is_open()) [[unlikely]] {
        Directory& directory = the_device().directory;
        ring.open(directory.machine(), vci.index, directory.member_of(process), remote_vci);
    }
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
