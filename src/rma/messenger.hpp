#pragma once

#include "device/activity.hpp"
#include "rma/server.hpp"

namespace methane::rma {

// The origin's half of the protocol, and the activity that handles all of a window's incoming messages. It
// costs nothing until one arrives. Operations wait only while too much is unanswered.
class Messenger : public device::Activity {
public:
    // With `targets_check`, origins do not know what memory the targets expose.
    Messenger(device::Team& team, const Exposure& exposure, Control& control,
              std::span<const device::ProcessId> neighbors, std::vector<Slot*> slots, bool targets_check);

    // These return whether the user's buffers are still in use.
    bool put(const ConstBuffer& data, const Place& place);
    bool get(const Buffer& buffer, const Place& place);
    bool update(const Update& update, const Place& place);
    // After one of those has returned true. Requests to another node wait for the next poll, to leave
    // together. This sends the first that fetches now, so that its answer travels while the application
    // computes.
    void send_first_fetch(int rank);
    // Done, or null, when the operations so far on that rank have let go of the user's buffers.
    device::RequestPtr watch(int rank);

    void lock(int rank, LockType type);
    void wait_for_grant(int rank);
    void unlock(int rank, LockType type);

    // For a rank that only messages reach. The origin's end of an epoch follows its operations to the target,
    // so it need not wait for their answers; but what takes another way there must.
    void end_epoch(int rank);
    void wait_for_ended_epochs(int rank);
    void expect_end_of_epoch(int origin) { ++links_[origin].ends_awaited; }
    bool has_ended_epoch(int origin) const { return links_[origin].ends_awaited <= 0; }

    // Waits until the operations so far have taken effect; or with `locally`, have let go of the buffers.
    void wait_for(int rank, bool locally = false);
    // Whether all that the rank has yet to answer is a request in the slot that fetches nothing.
    bool has_only_put_in_slot(int rank);
    void serve_slot_of(int origin);
    // Throws if the rank has refused a request since the last call.
    void report_refusal(int rank);

    // Waits for the last messages to leave. No rank may send another request.
    void stop();

private:
    // A request that holds a buffer, or a user's request.
    struct Awaited {
        std::uint64_t mark;
        Buffer buffer{};
        Count first = 0;  // the packed byte of the buffer where the answer's data goes
        Ref<const Datatype> type{};
        Operation* operation = nullptr;
    };
    // Marks grow with the room that requests and their answers take.
    struct Link {
        std::atomic<std::uint64_t> sent{0}, borrowing{0}, answered{0};
        std::atomic<std::uint64_t> last_long_get{0}, last_epoch{0}, last_claim{0};
        std::atomic<int> ends_awaited{0};
        std::atomic<bool> has_refused{false}, may_be_fetching{false};
        std::unique_ptr<std::deque<Awaited>> awaited;
    };
    // What all the requests for packed bytes [first, end) of a place have in common.
    struct Series {
        Header header;
        Count first, end;
        const ConstBuffer* data = nullptr;
        const Buffer* result = nullptr;
        const void* expected = nullptr;
    };

    void check_first(const Place& place, Count size, bool has_two_series = false);
    void send_series(const Place& place, const Series& series);
    void send_long(int rank, const Header& header, const ConstBuffer& data);
    Count send_part(const Place& place, const Series& series, Count first, Count size);
    void send_request(int rank, Header header, std::size_t body_size = 0, const Buffer* buffer = nullptr,
                      Count first = 0, bool is_express = false);
    std::byte* draft_express(int rank, std::size_t size);
    std::uint64_t hurry_express(int rank);
    void wait_for_room(int rank);
    void wait_for_long_gets(int rank);
    void wait_for_mark(const Link& link, std::uint64_t mark);

    State advance() noexcept override;
    State handle_messages();
    bool is_receiving();
    void collect_express();
    bool keep_hurrying();
    bool serve_express(int origin);
    void hear_end_of_epoch(const Message& message);
    void take_answer(const Message& answer);
    void settle(Link& link, std::uint64_t mark);

    SpinLock lock_;  // for all that is not atomic
    Mailbox mailbox_;
    Express express_;
    Server server_;
    std::vector<Link> links_;
    std::vector<Stretch> stretches_;
    const bool targets_check_, is_crowded_;
    std::uint64_t last_express_mark_ = 0;

    // The target whose answer in the slot a user's request waits for.
    struct {
        int rank = 0, looks_left = 0;
    } hurried_;
    device::RequestPtr long_get_;
    Link* long_get_link_ = nullptr;
    std::atomic<bool> is_stopping_{false}, has_stopped_{false};
};

}  // namespace methane::rma
