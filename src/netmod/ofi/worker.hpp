// A libfabric domain with one reliable datagram endpoint, and the operations under way on it.
#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <optional>
#include <utility>

#include "netmod/ofi/queue.hpp"

namespace methane::netmod::ofi {

class OfiWorker;
struct Operation;

// What libfabric has refused for now, oldest first.
using Backlog = std::list<Operation*>;

struct OfiEndpoint : Endpoint {
    OfiWorker& worker;
    int peer;
    fi_addr_t address;
    fid_ep* sender;  // the local endpoint that reaches it
    Backlog backlog{};
    std::size_t one_sided_pending = 0;
    bool failed = false;
};

// All that is needed to post an operation, again if need be.
struct Operation {
    // Returns what libfabric did. `endpoint` is the one that sends to the peer, or for the inbox the
    // worker's.
    using Issue = ssize_t (*)(fid_ep* endpoint, Operation& self);
    enum class Role { inbox, two_sided, one_sided };

    // Long data moves in pieces, one at a time.
    static constexpr std::size_t longest_piece = 16 << 20;
    std::size_t piece() const { return std::min(length, longest_piece); }

    fi_context2 context{};  // first, as libfabric hands back its address
    Role role;
    Issue issue;
    OfiEndpoint* peer = nullptr;  // null for a buffer of the inbox
    Completion* completion = nullptr;
    void* data = nullptr;
    std::size_t length = 0;
    std::uint64_t key = 0;             // a payload's tag, or a region's key
    std::uint64_t remote_address = 0;  // in a payload, how much has moved
    Bytes head{};                      // of a split message
    Atomic atomic{};
    std::uint64_t serial = 0;  // among the worker's one-sided operations
};

class OfiWorker : public Worker {
public:
    OfiWorker(const Provider& provider, const Upcalls& upcalls);
    OfiWorker(const OfiWorker&) = delete;
    OfiWorker& operator=(const OfiWorker&) = delete;
    ~OfiWorker();

    const Provider& provider() const { return provider_; }
    fid_domain* domain() const { return domain_.get(); }
    fid_ep* handle() const { return handle_.get(); }

    bool progress();
    int descriptor() const { return queue_->descriptor(); }
    bool arm();

    std::string address() const;
    OfiEndpoint& connect(const std::string& address, int peer);
    void disconnect(OfiEndpoint& endpoint);
    void expect_disconnects() { expecting_disconnects_ = true; }

    // Posts a copy of the operation, now or once libfabric has room. Its completion runs in progress().
    Posted start(const Operation& operation);
    // Null: to all peers.
    Posted flush(const OfiEndpoint* peer, Completion& completion);
    // For tags and keys: the first of `count` numbers that it has not given out before.
    std::uint64_t unique_numbers(std::uint64_t count) {
        return std::exchange(next_number_, next_number_ + count);
    }

    std::array<std::byte, 600> padding{};  // sent and received; nothing reads it

private:
    struct Flush {
        const OfiEndpoint* peer;
        std::uint64_t last_serial;
        std::size_t remaining;
        Completion* completion;
    };
    struct Refusal {
        Operation* operation;
        int error;
    };

    Owned<fid_ep> open_endpoint();
    void open_inbox();

    void post(Operation& operation);
    bool try_post(Operation& operation);
    bool retry_backlogs();
    bool read_queue();
    void succeeded(Operation& operation, std::size_t length);
    void failed(Operation& operation, int error);
    void finish(Operation& operation, const char* failure);
    void count_toward_flushes(const Operation& operation, const char* failure);

    const Provider& provider_;
    Upcalls upcalls_;
    std::unique_ptr<std::byte[]> inbox_;
    std::deque<Operation> operations_;
    std::vector<Operation*> spare_operations_;
    std::list<OfiEndpoint> endpoints_;
    Backlog inbox_backlog_;
    std::vector<Backlog*> backlogs_;  // those that are not empty
    std::vector<Refusal> refusals_;
    std::list<Flush> flushes_;
    std::size_t one_sided_pending_ = 0;
    std::uint64_t last_serial_ = 0, next_number_ = 1;
    bool expecting_disconnects_ = false;

    // In this order, as each must be closed before those above it.
    Owned<fid_domain> domain_;
    Owned<fid_av> addresses_;
    std::optional<Queue> queue_;
    Owned<fid_ep> handle_;
    Owned<fid_ep> caller_;  // only sends, and nobody knows its address; see connect()
};

}  // namespace methane::netmod::ofi
