#include "device/peer.hpp"

#include <algorithm>

#include "base/settings.hpp"
#include "device/device.hpp"

namespace methane::device {
namespace {

// Generous, because programs that lean on buffering are common, though the standard calls them unsafe.
Count credit_for(ProcessId process) {
    if (*settings().buffering == "scarce") return 16 * kibibyte;
    const int senders = is_of_own_job(process) ? own_job_size() : the_device().junctions.of(process).size();
    return std::clamp(128 * mebibyte / senders, 256 * kibibyte, Peer::most_credit);
}

}  // namespace

Peer::Peer(Vci& its_vci, ProcessId its_process, int its_remote_vci)
    : credit(credit_for(its_process)),
      vci(its_vci),
      process(its_process),
      remote_vci(its_remote_vci),
      is_local(shares_memory_with(its_process)),
      is_self(its_process == own_process() && its_remote_vci == its_vci.index),
      comes_first(name_of(its_process) < name_of(own_process())),
      repayment_(credit / 4) {}

Connection& Peer::open_connection() {
    connection_ = std::make_unique<Connection>(*vci.network, *this);
    return *connection_;
}

// Fragments in a ring are equally long, so that an answer uses the same lines of each chunk.
Count Peer::fragment_of(Count size) {
    if (!is_local) return connection().largest_payload();
    open_ring();
    ring.ask_for_chunks(size);
    const auto longest = static_cast<Count>(ring.largest_payload());
    if (size <= longest) return size;
    constexpr Count line = cache_line;
    const Count count = (size + longest - 1) / longest;
    return ((size + count - 1) / count + line - 1) / line * line;
}

void Peer::open_ring() {
    if (ring.is_open()) return;
    const Seat seat = seat_of(process);
    ring.open(seat.machine, vci.index, seat.index, remote_vci);
}

std::byte* Peer::claim(std::size_t size, const std::byte* source) {
    if (!is_local) return connection().claim(size);
    open_ring();
    return ring.claim(size, source);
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

void Peer::tell(Notice notice, std::span<const std::byte> payload) {
    tell_what_waits();  // a rank whose receives all complete at once never polls
    if (notices_.empty() && try_to_tell(notice, payload)) return;
    notice.payload.assign(payload.begin(), payload.end());
    notices_.push_back(std::move(notice));
    note_backlog();
}

void Peer::return_credit() { tell(PacketKind::credit, Reference{.amount = std::exchange(owed_, 0)}); }

void Peer::tell_what_waits() {
    while (!notices_.empty() && try_to_tell(notices_.front(), notices_.front().payload)) notices_.pop_front();
}

void Peer::note_backlog() {
    if (!std::exchange(is_listed_with_backlog, true)) vci.peers_with_backlog.push_back(this);
}

}  // namespace methane::device
