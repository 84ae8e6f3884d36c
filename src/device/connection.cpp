#include "device/connection.hpp"

#include "device/device.hpp"
#include "device/frame.hpp"
#include "device/protocol.hpp"

namespace methane::device {
namespace {

constexpr int most_frames_in_flight = 16;
constexpr std::uint32_t most_frames_overtaken = 1 << 24;

// A socket copies lent data to the start of a page, behind some headers. Long buffers tend to lie near the
// start of one too, which is the cliff in base/copy.hpp. So a loan starts this far into its page, for netmods
// that send it ahead of its frame; and the frame is padded to be longer still, for those that send it behind.
constexpr std::size_t safe_offset = 1024;
static_assert(safe_offset + cache_line + most_packet_overhead <= netmod::longest_head);

}  // namespace

Connection::Connection(Network& network, Peer& peer)
    : network_(network),
      peer_(peer),
      largest_payload_(
          static_cast<Count>((network.limits.active_message - most_frame_overhead - most_packet_overhead) /
                             cache_line * cache_line)),
      own_member_(own_process()) {
    if (is_of_own_job(peer.process)) return;
    const Junction& junction = the_device().junctions.of(peer.process);
    junction_ = junction.id();
    own_member_ = junction.own_member();
}

[[gnu::noinline]] netmod::Endpoint& Connection::connect() {
    const std::string address = network_address(peer_.process, peer_.remote_vci);
    try {
        endpoint_ = network_.table.connect(network_.worker, address, peer_.process);
    } catch (const std::exception& failure) {
        if (junction_ == 0) lose_peer(peer_.process, failure.what());
        throw;
    }
    return *endpoint_;
}

// Sending

void Connection::open_frame() {
    static_assert(most_vcis <= 8, "a frame's header has three bits for them");
    frame_ = &network_.take_frame();
    frame_->finish = on_sent;
    frame_->connection = this;
    frame_->tail = {};
    frame_->waits_since = {};
    const FrameHeader header{static_cast<std::uint32_t>(own_member_),
                             static_cast<std::uint32_t>(peer_.vci.index), junction_ != 0, next_sent_};
    frame_->end = write_at(frame_->bytes.get(), header);
    if (junction_ != 0) frame_->end = write_at(frame_->end, junction_);
    network_.filling_.push(*this);
}

[[gnu::flatten]] std::byte* Connection::claim(std::size_t size) {
    if (frame_ && (!frame_->tail.empty() ||
                   frame_size() + most_packet_overhead + size > network_.limits.active_message))
        flush();
    if (!frame_) {
        if (frames_in_flight_ == most_frames_in_flight) return nullptr;
        open_frame();
    }
    return frame_->end + sizeof(PacketWord);
}

void Connection::append(PacketKind kind, const std::byte* header, std::size_t size, bool takes_rest) {
    const bool is_new = std::memcmp(header, header_sent_.data(), packet_header_size) != 0;
    const PacketWord word{static_cast<std::uint32_t>(kind), is_new, takes_rest,
                          static_cast<std::uint32_t>(size)};
    frame_->end = write_at(frame_->end, word) + size;
    if (is_new) frame_->end = write_at(frame_->end, header_sent_ = read_as<RawHeader>(header));
    ++balance_;
}

[[gnu::flatten]] void Connection::publish(PacketKind kind, std::span<const std::byte> header,
                                          std::size_t size) {
    append(kind, header.data(), size, false);
}

Count Connection::longest_loan(const Send& send) const {
    const bool pays = send.data.bytes() > longest_copy(send.may_wait) && send.data.is_contiguous();
    return pays ? static_cast<Count>(network_.limits.tail) : 0;
}

Count Connection::lead_in(const std::byte* data) {
    const std::size_t to_safety = (safe_offset - offset_in_page(data)) % small_page;
    return to_safety > safe_offset / 2 && to_safety <= safe_offset + cache_line
               ? static_cast<Count>(to_safety)
               : 0;
}

bool Connection::lend(PacketKind kind, std::span<const std::byte> header, netmod::Bytes payload, Send& send) {
    if (frame_ && frame_size() + most_packet_overhead > netmod::longest_head) flush();
    std::byte* const room = claim(0);
    if (!room) return false;
    const std::size_t offset = offset_in_page(payload.data()),
                      head = std::max(frame_size(), offset + cache_line);
    const std::size_t padding = offset <= safe_offset ? head - frame_size() : 0;
    std::memset(room, 0, padding);
    append(kind, header.data(), padding, true);
    frame_->tail = payload;
    ++send.unsettled;
    settle_when_sent(send, 1);
    return true;
}

bool Connection::may_push_ahead(Count size) {
    if (send_ahead_ || size > static_cast<Count>(network_.limits.ahead)) return false;
    if (sends_until_push_ahead_ == 0) return true;
    --sends_until_push_ahead_;
    return false;
}

void Connection::note_settled(const Send& send, bool was_late) {
    constexpr int pause_for_late_receiver = 16;
    if (&send != send_ahead_) return;
    send_ahead_ = nullptr;
    if (was_late) sends_until_push_ahead_ = pause_for_late_receiver;
}

Frame* Connection::flush() {
    if (!frame_) return nullptr;
    const netmod::Bytes head(frame_->bytes.get(), frame_size());
    Frame& frame = *std::exchange(frame_, nullptr);
    ++next_sent_;
    ++frames_in_flight_;
    ++network_.frames_in_flight_;
    network_.filling_.remove(*this);
    network_.expect_answer();
    const netmod::Netmod& table = network_.table;
    const netmod::Posted posted = is_mute_ ? netmod::Posted::done
                                  : frame.tail.empty()
                                      ? table.send_active(endpoint(), head, frame)
                                      : table.send_split(endpoint(), head, frame.tail, frame);
    if (posted == netmod::Posted::pending) return &frame;
    on_sent(frame, nullptr);
    return nullptr;
}

[[gnu::flatten]] Frame* Connection::flush_unless_burst(bool may_wait) {
    if (!frame_) return nullptr;
    if (!may_wait || !frame_->tail.empty() || !forecast_.should_wait(network_.polls_)) return flush();
    if (frame_->waits_since == Clock::time_point()) frame_->waits_since = Clock::now();
    return frame_;
}

void Connection::flush_for_poll() {
    if (frame_->waits_since != Clock::time_point()) forecast_.note_wait(Clock::now() - frame_->waits_since);
    flush();
}

void Connection::on_sent(netmod::Completion& completion, const char* failure) noexcept {
    auto& frame = static_cast<Frame&>(completion);
    Connection& connection = *frame.connection;
    if (failure && !the_device().is_stopping) {
        const bool loses_data = !frame.settlements.empty() && !connection.has_heard_farewell_;
        const bool leaves_with_job = connection.junction_ == 0 && !the_device().ranks_may_exit_suddenly;
        if (leaves_with_job || loses_data) lose_peer(connection.peer_.process, failure);
        connection.note_failure(failure);
    }
    for (const auto& [send, amount] : frame.settlements) send->settle(amount);
    frame.settlements.clear();
    --connection.frames_in_flight_;
    --connection.network_.frames_in_flight_;
    connection.network_.spare_frames_.push_back(&frame);
}

// Receiving

// A packet may need an answer, and so an endpoint, which must not be made during a delivery: UCX's TCP
// transport would move the socket that it is reading to the new endpoint, and crash.
[[gnu::flatten]] void Connection::receive(std::uint32_t sequence, netmod::Bytes packets, netmod::Bytes tail) {
    if (sequence != next_expected_ || !endpoint_) [[unlikely]]
        return put_aside(sequence, packets, tail);
    handle(packets, tail);
    if (!early_frames_.empty()) [[unlikely]]
        catch_up();
}

[[gnu::noinline]] void Connection::put_aside(std::uint32_t sequence, netmod::Bytes packets,
                                             netmod::Bytes tail) {
    require_well_formed(sequence - next_expected_ <= most_frames_overtaken &&
                        !early_frames_.contains(sequence));
    std::vector<std::byte>& copy = early_frames_[sequence];
    copy.assign(packets.begin(), packets.end());
    copy.insert(copy.end(), tail.begin(), tail.end());
    if (sequence == next_expected_) network_.postponed_.push_back(this);
}

[[gnu::noinline]] void Connection::catch_up() {
    while (const auto next = early_frames_.extract(next_expected_)) handle(next.mapped(), {});
}

void Connection::handle(netmod::Bytes packets, netmod::Bytes tail) {
    const auto take = [&](std::size_t size) {
        require_well_formed(size <= packets.size());
        return std::exchange(packets, packets.subspan(size)).first(size);
    };
    ++next_expected_;
    while (!packets.empty()) {
        const auto word = read_as<PacketWord>(take(sizeof(PacketWord)).data());
        netmod::Bytes payload = take(word.size);
        if (word.has_header) header_heard_ = read_as<RawHeader>(take(packet_header_size).data());
        if (word.takes_rest) payload = std::exchange(tail.empty() ? packets : tail, {});
        --balance_;
        const auto kind = static_cast<PacketKind>(word.kind);
        if (kind == PacketKind::message) [[likely]] {
            handle_message(peer_, read_as<Envelope>(header_heard_.data()), payload);
        } else {
            handle_packet(peer_, kind, header_heard_.data(), payload);
        }
    }
}

// Parting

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

}  // namespace methane::device
