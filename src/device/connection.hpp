#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/intrusive_list.hpp"
#include "device/burst_forecast.hpp"
#include "device/packet.hpp"
#include "netmod/netmod.hpp"

namespace methane::device {

class Connection;
class Network;
class Peer;
class Send;

// How far this process is with taking leave of a peer in another job.
enum class Parting {
    under_way,
    abandoned,  // the peer has gone, and left something unfinished
    complete,
};

// An outgoing one; frame.hpp has its layout.
struct Frame : netmod::Completion {
    struct Settlement {
        Send* send;
        Count amount;
    };

    Connection* connection = nullptr;
    std::unique_ptr<std::byte[]> bytes;
    std::byte* end = nullptr;
    netmod::Bytes tail;  // its last packet's payload, if that is still in the user's buffer
    Clock::time_point waits_since;
    std::vector<Settlement> settlements;
};

// The packets to and from one peer over the network. They travel in frames, so that a burst of short sends
// costs one system call.
class Connection : public ListLinks<Connection> {
public:
    Connection(Network& network, Peer& peer);

    netmod::Endpoint& endpoint() { return endpoint_ ? *endpoint_ : connect(); }

    // Sending. These are as for Peer.

    Count largest_payload() const { return largest_payload_; }
    std::byte* claim(std::size_t size);
    void publish(PacketKind kind, std::span<const std::byte> header, std::size_t size);
    void settle_when_sent(Send& send, Count amount) { frame_->settlements.push_back({&send, amount}); }

    // The longest message that is best copied into a frame. A loan ends its frame, so one that could share
    // that with the rest of a burst is copied too.
    Count longest_copy(bool may_wait) const {
        return std::min(may_wait ? largest_payload_ : 16 * kibibyte, largest_payload_) / 2;
    }
    // The most that one packet may carry of a send without copying it, or 0 if it is better copied.
    Count longest_loan(const Send& send) const;
    // How much of the data is better copied, ahead of a loan of the rest.
    static Count lead_in(const std::byte* data);
    // Publishes a packet whose payload stays in the send's buffer. Returns false if the link is full.
    bool lend(PacketKind kind, std::span<const std::byte> header, netmod::Bytes payload, Send& send);

    // Whether a long send should push its data ahead of the match, for which it still waits. That hides the
    // handshake, and costs the receiver a copy if it is late. One at a time is enough, as it hides the next
    // ones' handshakes too.
    bool may_push_ahead(Count size);
    void note_push_ahead(const Send& send) { send_ahead_ = &send; }
    void note_settled(const Send& send, bool was_late);

    // These three return the frame that was being filled, or null if there was none or it has left already.
    Frame* hold() const { return frame_; }
    Frame* flush();
    // After a nonblocking call, packets may wait in the frame for the next poll, which the helper thread
    // makes if the application does not.
    Frame* flush_unless_burst(bool may_wait);
    void flush_for_poll();

    // Receiving

    // `tail` continues `packets`.
    void receive(std::uint32_t sequence, netmod::Bytes packets, netmod::Bytes tail);
    // Handles the frames that were put aside and whose turn has come.
    void catch_up();

    // The packets sent, less those received. It wraps around.
    std::uint32_t balance() const { return balance_; }

    // For a peer in another job. Whoever is done first says farewell, and the other answers with its own.
    // Until then neither closes, as the network may drop what is on its way to or from a closed endpoint.

    Parting take_leave();
    void hear_farewell();
    // The peer's exit may be seen before its farewell, so a failure only counts after a while.
    void note_failure(const char* reason);
    void end_job_if_lost() const;
    bool has_ended() const { return has_heard_farewell_ || !failure_.empty(); }
    void disconnect();

private:
    std::size_t frame_size() const { return static_cast<std::size_t>(frame_->end - frame_->bytes.get()); }
    netmod::Endpoint& connect();
    void open_frame();
    void append(PacketKind kind, const std::byte* header, std::size_t size, bool takes_rest);
    static void on_sent(netmod::Completion& frame, const char* failure) noexcept;
    void put_aside(std::uint32_t sequence, netmod::Bytes packets, netmod::Bytes tail);
    void handle(netmod::Bytes packets, netmod::Bytes tail);
    void say_farewell();

    Network& network_;
    Peer& peer_;
    netmod::Endpoint* endpoint_ = nullptr;
    Count largest_payload_;
    std::uint64_t junction_ = 0;  // its id, or 0 within a job
    int own_member_;

    Frame* frame_ = nullptr;  // being filled
    int frames_in_flight_ = 0;
    std::uint32_t next_sent_ = 0, next_expected_ = 0, balance_ = 0;
    RawHeader header_sent_{}, header_heard_{};
    BurstForecast forecast_;
    const Send* send_ahead_ = nullptr;
    int sends_until_push_ahead_ = 0;
    std::map<std::uint32_t, std::vector<std::byte>> early_frames_;

    bool has_heard_farewell_ = false;
    bool is_mute_ = false;  // after its farewell or a failure, frames are dropped
    std::string failure_;
    Clock::time_point failure_time_;
};

}  // namespace methane::device
