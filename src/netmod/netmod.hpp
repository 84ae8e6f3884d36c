// The netmod function table: all that the device knows of a network, and all that a netmod knows of the
// device.
//
// Calls on one worker are serialised by the device, though any thread may make them. Entries report failure
// by throwing a std::exception, which must not cross a C callback. Upcalls and completions run only inside
// progress(), never throw, and may post new operations but not call progress() or connect().
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace methane::netmod {

inline constexpr int interface_version = 3;

// What a worker has started so far. They show which entries ran.
struct Counters {
    std::uint64_t active_messages = 0, payloads = 0, puts = 0, gets = 0, atomics = 0, collectives = 0;
};

// Each netmod derives its own state from these.
struct Worker {
    Counters counters;
};
struct Endpoint {};
// Memory of this process that peers may reach.
struct Region {
    std::span<std::byte> memory;
};
// A peer's region, as seen through one endpoint.
struct RemoteRegion {};
struct Communicator {};

// These are in collectives.hpp.
struct Schedule;
struct EarlyMessage;
struct CommunicatorSetup;
struct Reduction;
struct Collective;
struct DatatypeDescription;
struct OpDescription;

using Bytes = std::span<const std::byte>;

struct Setup {
    bool loopback_only;  // every peer is on this machine: use TCP on loopback, unless the user says otherwise
    bool threads;        // several workers will be in use at once
    int job_size;
    void (*report)(const char* line);  // for METHANE_VERBOSE; null when that is off
};

struct Upcalls {
    void* owner;
    // Messages may arrive in any order, at any alignment, from senders without an endpoint here.
    // The bytes last for the call.
    void (*deliver)(void* owner, Bytes message) noexcept;
    // `peer` is what connect() was given.
    void (*peer_failed)(void* owner, int peer, const char* reason) noexcept;
    // For a message of send_split() that arrives in the same two parts. One that is joined goes to deliver().
    void (*deliver_split)(void* owner, Bytes head, Bytes tail) noexcept = nullptr;
};

struct Limits {
    std::size_t active_message;  // the longest one
    std::size_t eager;           // above this, a payload is worth a handshake that avoids the copies
    // The longest tail for send_split(). 0: this network is faster without it.
    std::size_t tail = 0;
    // Up to this size a payload is no faster than active messages, so the device may send those at once.
    std::size_t ahead = 0;
    // Shorter puts and gets are slower than active messages, which the device can batch.
    std::size_t shortest_put = 0;
    // What is called sent may need more calls of progress() to leave, as when its socket was full.
    bool keeps_sent_data = false;
};

inline constexpr std::size_t longest_head = 2000;

// The caller keeps it, and the operation's memory, alive until `finish` has run. `failure` is null on
// success.
struct Completion {
    void (*finish)(Completion& self, const char* failure) noexcept;
};

// After `done`, the operation's completion is not called.
enum class Posted { done, pending };

// What a receiver tells a sender so that a payload finds its buffer.
struct Ticket {
    static constexpr std::size_t capacity = 240;
    std::uint64_t size = 0;
    std::byte bytes[capacity];
};

// What the network in use can do by itself, which may be less than the table has entries for.
struct OneSidedSupport {
    bool put_and_get = false;
    bool atomics = false;
};

// An operation on one unsigned integer of 4 or 8 bytes, aligned to its width. It is atomic only with respect
// to the atomics of the same netmod, not the processor's. Adding 0 reads the integer.
struct Atomic {
    enum class Op { add, bit_and, bit_or, bit_xor, swap, compare_and_swap };
    Op op;
    std::size_t width;
    // Each points to an integer of that width. `expected` is for compare_and_swap alone.
    const void* operand;
    const void* expected;
    void* previous;  // receives the old value, and overlaps neither; may be null, except for the swaps
};

// What a worker carries by itself, such as the messages of schedules. A checkpoint waits until the job has
// received all that it has sent.
struct Unfinished {
    std::uint32_t sent = 0, received = 0;  // so far; they wrap around
    bool is_sending = false;
    // Why the worker cannot close and be opened anew, if things stay as they are.
    const char* obstacle = nullptr;
};

// Entries that may be null say what the device does instead.
struct Netmod {
    int version = interface_version;
    const char* name = nullptr;

    void (*init)(const Setup& setup) = nullptr;
    void (*finalize)() = nullptr;

    Worker* (*open_worker)(const Upcalls& upcalls, Limits& limits) = nullptr;
    // Called once no process will send to it again. Closes its endpoints without waiting for the peers.
    void (*close_worker)(Worker& worker) = nullptr;
    // Returns 0 if nothing happened.
    unsigned (*progress)(Worker& worker) = nullptr;

    // After arm() returns true, descriptor() turns readable when there is work. False: progress first.
    // Null: the device sleeps in short naps.
    int (*descriptor)(Worker& worker) = nullptr;
    bool (*arm)(Worker& worker) = nullptr;

    std::string (*address)(Worker& worker) = nullptr;
    // Does not wait for the peer. A process of another job has a `peer` of Setup::job_size or more.
    Endpoint* (*connect)(Worker& worker, const std::string& address, int peer) = nullptr;
    // Lets go of an endpoint that has nothing pending and no remote region. What was sent still arrives.
    // Null: endpoints last as long as their worker.
    void (*disconnect)(Endpoint& endpoint) = nullptr;
    // The job is ending: from here on, a peer that goes away is no failure.
    void (*expect_disconnects)(Worker& worker) = nullptr;

    // Always accepts the message, queueing it if need be. The device bounds how many are pending.
    Posted (*send_active)(Endpoint& to, Bytes message, Completion& completion) = nullptr;
    // An active message in two parts that are not empty, so that long data need not be copied behind its
    // header. Null: the device copies it.
    Posted (*send_split)(Endpoint& to, Bytes head, Bytes tail, Completion& completion) = nullptr;

    // A payload moves straight between the users' buffers, which have the same length. The receiver goes
    // first, and the device carries its ticket to the sender. Null: payloads travel as active messages.
    void (*receive_payload)(Endpoint& from, std::span<std::byte> buffer, Ticket& ticket,
                            Completion& completion) = nullptr;
    Posted (*send_payload)(Endpoint& to, Bytes payload, const Ticket& ticket,
                           Completion& completion) = nullptr;

    // One-sided communication: all of these entries or none. Null: windows use active messages.
    // Operations are not ordered, and may stall until the target calls progress(). Offsets count bytes from
    // the region's start, and the caller has checked them. Regions and keys go before their worker does.
    OneSidedSupport (*one_sided_support)(Worker& worker) = nullptr;
    // `memory` is not empty.
    Region* (*open_region)(Worker& worker, std::span<std::byte> memory) = nullptr;
    void (*close_region)(Region& region) = nullptr;
    // Lets any endpoint to the region's worker open it. Its length may differ between regions.
    std::string (*pack_key)(Region& region) = nullptr;
    RemoteRegion* (*open_remote_region)(Endpoint& owner, const std::string& key) = nullptr;
    void (*close_remote_region)(RemoteRegion& region) = nullptr;
    // Complete once `data` may be reused, which may be before it has arrived.
    Posted (*put)(RemoteRegion& to, std::uint64_t offset, Bytes data, Completion& completion) = nullptr;
    // Complete once the data is in `buffer`.
    Posted (*get)(RemoteRegion& from, std::uint64_t offset, std::span<std::byte> buffer,
                  Completion& completion) = nullptr;
    // Complete once `previous` is filled; without one, like a put. `atomic` itself need not outlive the call.
    Posted (*atomic)(RemoteRegion& at, std::uint64_t offset, const Atomic& atomic,
                     Completion& completion) = nullptr;
    // Complete once all earlier one-sided operations have taken effect at their targets. They say nothing
    // of active messages, and the operations' own completions may run later.
    Posted (*flush_endpoint)(Endpoint& endpoint, Completion& completion) = nullptr;
    Posted (*flush_worker)(Worker& worker, Completion& completion) = nullptr;

    // The netmod's own collectives. Null: the library's algorithms run over the device's messages.
    // Carries out the partner steps of a small collective. `schedule` lasts until the completion.
    Posted (*run_schedule)(Worker& worker, const Schedule& schedule, Completion& completion) = nullptr;
    // These two serve to report ranks whose collectives differ. Null: such ranks may wait for ever.
    std::vector<EarlyMessage> (*list_early)(Worker& worker, std::size_t most) = nullptr;
    // Fails the context's schedules that wait for a message.
    void (*end_schedules)(Worker& worker, std::uint64_t context) = nullptr;

    // Collectives by the network's own algorithms: all four entries or none. All members open a communicator
    // when they first need it, and start its collectives in the same order. Closing is local, and
    // may come from any thread, without the worker's lock, even after the worker has closed.
    Communicator* (*open_communicator)(Worker& worker, const CommunicatorSetup& setup,
                                       Completion& ready) = nullptr;
    void (*close_communicator)(Communicator& communicator) = nullptr;
    bool (*can_reduce)(const Reduction& reduction) = nullptr;
    Posted (*start_collective)(Communicator& communicator, const Collective& collective,
                               Completion& completion) = nullptr;

    // To quiesce, the device drains the job, closes the workers and calls finalize(), which must leave no
    // descriptor or thread. To resume it calls init() again, perhaps in another process.
    // Null: the netmod carries only what the device has given it.
    Unfinished (*unfinished)(Worker& worker) = nullptr;

    // Hooks, each optional. They run on any thread, outside every lock. Each stands for one call of the
    // application, so an object may be freed that was never announced.
    void (*datatype_committed)(const DatatypeDescription& datatype) = nullptr;
    void (*datatype_freed)(std::uintptr_t name) = nullptr;
    void (*op_created)(const OpDescription& op) = nullptr;
    void (*op_freed)(std::uintptr_t name) = nullptr;
};

}  // namespace methane::netmod

// The one name that a plug-in exports.
extern "C" [[gnu::visibility("default")]] const methane::netmod::Netmod methane_netmod;
