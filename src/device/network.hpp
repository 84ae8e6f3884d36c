// Packets over a netmod. They travel in frames, one active message each, so that a burst of small sends costs
// one system call. Frames are numbered, because a netmod may reorder them.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "base/intrusive_list.hpp"
#include "device/packet.hpp"
#include "netmod/netmod.hpp"

namespace methane::device {

class Connection;
class Peer;
class Send;
class Vci;

// How far this process is with taking leave of a peer in another job.
enum class Parting {
    under_way,
    abandoned,  // the peer has gone, and left something unfinished
    complete,
};

struct Frame : netmod::Completion {
    struct Settlement {
        Send* send;
        Count amount;
    };

    Connection* connection = nullptr;
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size = 0;
    std::vector<Settlement> settlements;
};

// One VCI's worker.
class Network {
public:
    Network(Vci& vci, const netmod::Netmod& table);
    Network(const Network&) = delete;
    ~Network();

    // An empty poll costs a system call, so an idle network is skipped for a while when rings are busy,
    // unless `thorough`. Returns whether anything happened.
    bool poll(bool rings_were_busy, bool thorough);
    // Sends the frames that are being filled.
    bool flush() {
        if (filling_.empty()) return false;
        flush_all();
        return true;
    }
    // Stops skipping polls.
    void expect_answer() { skips_left_ = skips_granted_ = 0; }
    // Throws if it is malformed.
    void receive(netmod::Bytes frame);
    bool is_sending() const { return !filling_.empty() || frames_in_flight_ > 0; }

    const netmod::Netmod& table;
    netmod::Limits limits{};
    netmod::Worker& worker;
    int payloads_in_flight = 0;  // and puts

private:
    friend class Connection;

    static void deliver(void* owner, netmod::Bytes frame) noexcept;
    static void on_peer_failed(void* owner, int process, const char* reason) noexcept;
    Frame& take_frame();
    void flush_all();
    void handle_postponed();

    Vci& vci_;
    IntrusiveList<Connection> filling_;
    std::vector<Connection*> postponed_;  // with a frame to handle once the netmod has returned
    std::vector<std::unique_ptr<Frame>> frames_;
    std::vector<Frame*> spare_frames_;
    int frames_in_flight_ = 0;
    std::uint64_t polls_ = 1;
    int skips_left_ = 0, skips_granted_ = 0;
    bool rings_busy_since_look_ = false;
};

// Inline, because the processor mispredicts each return that follows a system call.
[[gnu::always_inline]] inline bool Network::poll(bool rings_were_busy, bool thorough) {
    constexpr int most_skips = 1024;
    const bool flushed = flush();
    ++polls_;
    rings_busy_since_look_ |= rings_were_busy;
    // What was just sent may be all that the caller waits for.
    if (!thorough && (flushed || --skips_left_ > 0)) return flushed;

    bool happened = table.progress(worker);
    if (!postponed_.empty()) [[unlikely]] {
        handle_postponed();
        happened = true;
    }
    const bool only_rings_matter = std::exchange(rings_busy_since_look_, false) && !happened;
    skips_left_ = skips_granted_ = only_rings_matter ? std::min(2 * skips_granted_ + 1, most_skips) : 0;
    return flushed || happened;
}

// The frames to and from one peer.
class Connection : public ListLinks<Connection> {
public:
    Connection(Network& network, Peer& peer);

    netmod::Endpoint& endpoint();
    Count largest_payload() const;

    // As for Peer.
    std::byte* claim(std::size_t size);
    void publish(PacketKind kind, std::span<const std::byte> header, std::size_t size);
    void settle_when_sent(Send& send, Count amount) { frame_->settlements.push_back({&send, amount}); }

    void flush();
    // The first nonblocking call of a burst gets its packets out at once. Those of the others may wait in the
    // frame for the next poll, which the helper thread makes if the application does not.
    void flush_unless_burst(bool may_wait) {
        if (!may_wait || flushed_at_poll_ != network_.polls_) flush();
    }

    // The packets sent, less those received. It wraps around.
    std::uint32_t balance() const { return balance_; }

    void receive(std::uint32_t sequence, netmod::Bytes packets);
    // Handles the frames that were put aside and whose turn has come.
    void catch_up();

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
    void say_farewell();
    static void on_sent(netmod::Completion& frame, const char* failure) noexcept;
    void handle(netmod::Bytes packets);

    Network& network_;
    Peer& peer_;
    std::uint64_t junction_ = 0;  // as in a frame's header
    int own_member_;
    netmod::Endpoint* endpoint_ = nullptr;
    Frame* frame_ = nullptr;  // being filled
    int frames_in_flight_ = 0;
    std::uint64_t flushed_at_poll_ = 0;
    std::uint32_t next_sent_ = 0, next_expected_ = 0, balance_ = 0;
    std::map<std::uint32_t, std::vector<std::byte>> early_frames_;
    bool has_heard_farewell_ = false;
    bool is_mute_ = false;  // after its farewell or a failure, frames are dropped
    std::string failure_;
    Clock::time_point failure_time_;
};

}  // namespace methane::device
