// The netmod function table: all that the device knows of a network, and all that a netmod knows of the
// device.
//
// Calls on one worker are serialised by the device, though any thread may make them. Entries report failure
// by throwing a std::exception, which must not cross a C callback. Upcalls and completions run only inside
// progress(), never throw, and may post new operations but not call progress().
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace methane::netmod {

inline constexpr int interface_version = 1;

// Each netmod derives its own state from these.
struct Worker {};
struct Endpoint {};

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
};

struct Limits {
    std::size_t active_message;  // the longest one
    std::size_t eager;           // above this, a payload is worth a handshake that avoids the copies
};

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

// Entries that may be null say what the device does instead.
struct Netmod {
    int version = interface_version;
    const char* name = nullptr;

    void (*init)(const Setup& setup) = nullptr;
    void (*finalize)() = nullptr;

    Worker* (*open_worker)(const Upcalls& upcalls, Limits& limits) = nullptr;
    // Called once no process will send to it again. Closes its endpoints without waiting for the peers.
    void (*close_worker)(Worker& worker) = nullptr;
    // Returns whether anything happened.
    bool (*progress)(Worker& worker) = nullptr;

    // After arm() returns true, descriptor() turns readable when there is work. False: progress first.
    // Null: the device sleeps in short naps.
    int (*descriptor)(Worker& worker) = nullptr;
    bool (*arm)(Worker& worker) = nullptr;

    std::string (*address)(Worker& worker) = nullptr;
    // Does not wait for the peer.
    Endpoint* (*connect)(Worker& worker, const std::string& address, int peer) = nullptr;
    // The job is ending: from here on, a peer that goes away is no failure.
    void (*expect_disconnects)(Worker& worker) = nullptr;

    // Always accepts the message, queueing it if need be. The device bounds how many are pending.
    Posted (*send_active)(Endpoint& to, Bytes message, Completion& completion) = nullptr;

    // A payload moves straight between the users' buffers, which have the same length. The receiver goes
    // first, and the device carries its ticket to the sender. Null: payloads travel as active messages.
    void (*receive_payload)(Endpoint& from, std::span<std::byte> buffer, Ticket& ticket,
                            Completion& completion) = nullptr;
    Posted (*send_payload)(Endpoint& to, Bytes payload, const Ticket& ticket,
                           Completion& completion) = nullptr;
};

}  // namespace methane::netmod
