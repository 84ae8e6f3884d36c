#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "device/connection.hpp"

namespace methane::device {

class Vci;

// Ends the job.
[[noreturn]] void lose_peer(int process, const char* reason);

// One VCI's worker of the netmod, and the frames that its connections share.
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
    void receive(netmod::Bytes frame, netmod::Bytes tail = {});
    bool is_sending() const { return !filling_.empty() || frames_in_flight_ > 0; }

    const netmod::Netmod& table;
    netmod::Limits limits{};
    netmod::Worker& worker;
    int payloads_in_flight = 0;  // and puts

private:
    friend class Connection;

    static void deliver(void* owner, netmod::Bytes frame) noexcept;
    static void deliver_split(void* owner, netmod::Bytes head, netmod::Bytes tail) noexcept;
    static void on_peer_failed(void* owner, int process, const char* reason) noexcept;
    Frame& take_frame() {
        if (spare_frames_.empty()) return new_frame();
        Frame& frame = *spare_frames_.back();
        spare_frames_.pop_back();
        return frame;
    }
    Frame& new_frame();
    void flush_all();
    void handle_postponed();

    Vci& vci_;
    Peer* last_sender_ = nullptr;  // of this job; it saves a look-up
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

    bool happened = table.progress(worker) != 0;
    if (!postponed_.empty()) [[unlikely]] {
        handle_postponed();
        happened = true;
    }
    const bool only_rings_matter = std::exchange(rings_busy_since_look_, false) && !happened;
    skips_left_ = skips_granted_ = only_rings_matter ? std::min(2 * skips_granted_ + 1, most_skips) : 0;
    return flushed || happened;
}

}  // namespace methane::device
