#pragma once

#include <list>
#include <unordered_map>

#include "device/network.hpp"
#include "device/payload_access.hpp"
#include "device/process.hpp"
#include "device/transfer.hpp"
#include "device/way_chooser.hpp"
#include "shm/ring.hpp"

namespace methane::device {

// One VCI of another process (or of this one), as one of ours sees it. Made on first use.
class Peer {
public:
    Peer(Vci& its_vci, ProcessId its_process, int its_remote_vci);

    // The link: a ring if the peer shares memory with this process, and otherwise a connection.

    // The most of a message of this size that one claim should be for.
    Count fragment_of(Count size);
    // Where to put the next packet's payload. Null if the link is full.
    std::byte* claim(std::size_t size, const std::byte* source = nullptr);
    template <typename Header>
    void publish(PacketKind kind, const Header& header, std::size_t size, std::uint32_t note = 0,
                 shm::Share share = shm::Share::whole) {
        ++packets_published_;
        if (is_local) {
            ring.publish(static_cast<std::uint8_t>(kind), header, size, note, share);
        } else {
            connection().publish(kind, bytes_of(header), size);
        }
    }
    // For the network only; see Connection::lend.
    template <typename Header>
    bool lend(PacketKind kind, const Header& header, std::span<const std::byte> payload, Send& send) {
        if (!connection().lend(kind, bytes_of(header), payload, send)) return false;
        ++packets_published_;
        return true;
    }
    std::uint32_t packets_published() const { return packets_published_; }
    // Settles `amount` of a send once the last packet published no longer depends on this process's progress.
    void settle_when_sent(Send& send, Count amount);
    Connection& connection() { return connection_ ? *connection_ : open_connection(); }
    // When the network closes with nothing under way.
    void forget_connection() { connection_.reset(); }

    // Sends a packet that is not part of any message's data, now or as soon as there is room.
    template <typename Header>
    void tell(PacketKind kind, const Header& header, std::span<const std::byte> payload = {}) {
        tell(Notice{kind, read_as<RawHeader>(bytes_of(header).data()), {}}, payload);
    }
    void tell_what_waits();
    bool has_notices() const { return !notices_.empty(); }
    bool has_backlog() const {
        return has_notices() || !sends.empty() || !ranges.empty() || !fetches.empty();
    }
    // Has progress come back to this peer until it has no backlog.
    void note_backlog();

    // Flow control bounds the memory that unexpected messages take at their receiver.

    static constexpr Count most_credit = 32 * mebibyte;
    static Count cost_of(Count size) { return size + static_cast<Count>(sizeof(Arrival)) + 32; }
    bool can_afford(Count size) const { return credit >= cost_of(size); }
    // The receiver is rid of a message that came unasked.
    void repay(Count size) {
        if ((owed_ += cost_of(size)) >= repayment_) [[unlikely]]
            return_credit();
    }

    shm::RingWriter ring;
    IntrusiveList<Send> sends;  // that wait for the link, in the order that matching must see
    Count credit;
    Vci& vci;
    const ProcessId process;
    const int remote_vci;
    const bool is_local;
    const bool is_self;
    const bool comes_first;  // in an order of the two processes on which they agree
    bool is_listed_with_backlog = false;

    // Parts of long messages that the peer has asked for.
    struct Range {
        Send* send;
        TransferId receive;
        Count start, next, end;
        bool uncached;
    };
    std::list<Range> ranges;

    // Receives that have matched its offers, and are left to the next poll.
    std::vector<std::pair<Receive*, Offer>> fetches;

    // Where the peer's `pushed` packets go: to one of the two, or nowhere if the message was retracted.
    struct Push {
        Receive* receive = nullptr;
        Arrival* arrival = nullptr;
        Count received = 0, size = 0;
    } push;

    // The latest sends whose data the peer has to fetch. Their ids may have been reused since.
    std::array<TransferId, 8> latest_offers{};
    unsigned offers_made = 0;
    std::unique_ptr<WayChooser> way_chooser;
    PayloadWriter payload_writer;
    PayloadReader payload_reader;
    Label label_sent{}, label_heard{};
    // Its unexpected offers by their sends' ids. Kept from its first retraction on, as few programs cancel.
    std::unique_ptr<std::unordered_map<TransferId, Arrival*>> retractable;

private:
    struct Notice {
        PacketKind kind;
        RawHeader header;
        std::vector<std::byte> payload;
    };
    Connection& open_connection();
    void open_ring();
    void return_credit();
    void tell(Notice notice, std::span<const std::byte> payload);
    bool try_to_tell(const Notice& notice, std::span<const std::byte> payload);

    std::uint32_t packets_published_ = 0;
    Count owed_ = 0, repayment_;
    std::list<Notice> notices_;
    std::unique_ptr<Connection> connection_;
};

}  // namespace methane::device
