#include "netmod/ofi/worker.hpp"

#include <rdma/fi_cm.h>

#include <array>
#include <utility>

namespace methane::netmod::ofi {
namespace {

// When the inbox is full, a stream holds further messages back. Other providers go on, and take a large
// buffer for each; so the inbox, and one read of the queue, must hold more than they take in at a time.
constexpr std::size_t buffers_for_streams = 16, buffers_for_others = 128;

ssize_t issue_inbox_receive(fid_ep* endpoint, Operation& self) {
    return fi_recv(endpoint, self.data, self.length, nullptr, FI_ADDR_UNSPEC, &self.context);
}

Operation& operation_at(void* context) { return *static_cast<Operation*>(context); }

}  // namespace

OfiWorker::OfiWorker(const Provider& provider, const Upcalls& upcalls)
    : provider_(provider), upcalls_(upcalls) {
    fid_domain* domain = nullptr;
    check(fi_domain(&provider.fabric(), &provider.info(), &domain, nullptr), "open a domain");
    domain_.reset(domain);

    fi_av_attr attributes{};
    attributes.type = provider.info().domain_attr->av_type;
    fid_av* addresses = nullptr;
    check(fi_av_open(domain, &attributes, &addresses, nullptr), "open an address vector");
    addresses_.reset(addresses);

    queue_.emplace(provider, domain);
    handle_ = open_endpoint();
    open_inbox();
}

OfiWorker::~OfiWorker() { provider_.report()("a libfabric worker sent " + describe(counters)); }

Owned<fid_ep> OfiWorker::open_endpoint() {
    fid_ep* endpoint = nullptr;
    check(fi_endpoint(domain(), &provider_.info(), &endpoint, nullptr), "open an endpoint");
    Owned<fid_ep> owned(endpoint);
    check(fi_ep_bind(endpoint, &addresses_->fid, 0), "bind an address vector");
    check(fi_ep_bind(endpoint, &queue_->handle()->fid, FI_TRANSMIT | FI_RECV), "bind a completion queue");
    check(fi_enable(endpoint), "enable an endpoint");
    return owned;
}

void OfiWorker::open_inbox() {
    const Limits limits = provider_.limits();
    const std::size_t length = std::max(limits.active_message, longest_head + limits.tail);
    const std::size_t inbox_buffers = provider_.is_stream() ? buffers_for_streams : buffers_for_others;
    inbox_ = std::make_unique_for_overwrite<std::byte[]>(inbox_buffers * length);
    for (std::size_t index = 0; index < inbox_buffers; ++index) {
        start({.role = Operation::Role::inbox,
               .issue = issue_inbox_receive,
               .data = &inbox_[index * length],
               .length = length});
    }
    if (!refusals_.empty()) check(-refusals_.front().error, "post a receive");
}

std::string OfiWorker::address() const {
    std::size_t length = 0;
    fi_getname(&handle_->fid, nullptr, &length);  // fails, and says how long it is
    std::string name(length, '\0');
    check(fi_getname(&handle_->fid, name.data(), &length), "give an endpoint's address");
    return name;
}

// Once a connection has closed, as those to other jobs do, the tcp and net providers reuse its record with
// the old peer's process id in it. If two endpoints then call each other at once, they may close both
// connections and lose what was sent. So from then on, calls go out from an endpoint that nobody calls.
OfiEndpoint& OfiWorker::connect(const std::string& address, int peer) {
    if (!caller_ && provider_.is_stream() && provider_.is_of_other_job(peer)) caller_ = open_endpoint();
    fi_addr_t inserted = FI_ADDR_NOTAVAIL;
    const int count = fi_av_insert(addresses_.get(), address.data(), 1, &inserted, 0, nullptr);
    check(count == 0 ? -FI_EADDRNOTAVAIL : count, "reach a peer");
    return endpoints_.emplace_back(
        OfiEndpoint{{}, *this, peer, inserted, caller_ ? caller_.get() : handle()});
}

// Endpoints to the same peer may share an entry of the address vector.
void OfiWorker::disconnect(OfiEndpoint& endpoint) {
    fi_addr_t address = endpoint.address;
    endpoints_.remove_if([&](const OfiEndpoint& each) { return &each == &endpoint; });
    const auto uses_entry = [&](const OfiEndpoint& each) { return each.address == address; };
    if (std::none_of(endpoints_.begin(), endpoints_.end(), uses_entry))
        fi_av_remove(addresses_.get(), &address, 1, 0);
}

Posted OfiWorker::start(const Operation& operation) {
    if (spare_operations_.empty()) spare_operations_.push_back(&operations_.emplace_back());
    Operation& started = *spare_operations_.back() = operation;
    spare_operations_.pop_back();
    if (started.role == Operation::Role::one_sided) {
        started.serial = ++last_serial_;
        ++started.peer->one_sided_pending;
        ++one_sided_pending_;
    }
    post(started);
    return Posted::pending;
}

// Each peer has its own backlog, so one that is slow to connect holds up no other.
void OfiWorker::post(Operation& operation) {
    Backlog& backlog = operation.peer ? operation.peer->backlog : inbox_backlog_;
    if (backlog.empty()) {
        if (try_post(operation)) return;
        backlogs_.push_back(&backlog);
    }
    backlog.push_back(&operation);
}

// False: try again after progress.
bool OfiWorker::try_post(Operation& operation) {
    const ssize_t result = operation.issue(operation.peer ? operation.peer->sender : handle(), operation);
    if (result == -FI_EAGAIN) return false;
    if (result < 0) refusals_.push_back({&operation, static_cast<int>(-result)});
    return true;
}

bool OfiWorker::retry_backlogs() {
    bool moved = false;
    std::erase_if(backlogs_, [&](Backlog* backlog) {
        for (; !backlog->empty() && try_post(*backlog->front()); moved = true) backlog->pop_front();
        return backlog->empty();
    });
    return moved;
}

bool OfiWorker::progress() {
    bool moved = read_queue();
    moved |= retry_backlogs();
    for (const auto& [operation, error] : std::exchange(refusals_, {})) {
        failed(*operation, error);
        moved = true;
    }
    if (moved) queue_->saw_traffic();
    return moved;
}

bool OfiWorker::read_queue() {
    std::array<fi_cq_msg_entry, buffers_for_others> entries;
    const ssize_t count = fi_cq_read(queue_->handle(), entries.data(), entries.size());
    if (count == -FI_EAGAIN) return false;
    if (count == -FI_EAVAIL) {
        fi_cq_err_entry entry{};
        check(fi_cq_readerr(queue_->handle(), &entry, 0), "read an error");
        if (!entry.op_context) fail("libfabric lost a message: {}", fi_strerror(entry.err));
        failed(operation_at(entry.op_context), entry.err);
        return true;
    }
    check(count, "read a completion queue");
    for (const fi_cq_msg_entry& entry : std::span(entries).first(count)) {
        succeeded(operation_at(entry.op_context), entry.len);
    }
    return true;
}

void OfiWorker::succeeded(Operation& operation, std::size_t length) {
    if (operation.role == Operation::Role::inbox) {
        upcalls_.deliver(upcalls_.owner, {static_cast<const std::byte*>(operation.data), length});
        return post(operation);
    }
    const std::size_t piece = operation.piece();
    if (piece == operation.length) return finish(operation, nullptr);
    operation.data = static_cast<std::byte*>(operation.data) + piece;
    operation.length -= piece;
    operation.remote_address += piece;
    post(operation);
}

void OfiWorker::failed(Operation& operation, int error) {
    if (operation.role == Operation::Role::inbox) return post(operation);  // its sender left in mid-message
    const char* reason = fi_strerror(error);
    OfiEndpoint& peer = *operation.peer;
    if (!std::exchange(peer.failed, true) && !expecting_disconnects_) {
        upcalls_.peer_failed(upcalls_.owner, peer.peer, reason);
    }
    finish(operation, reason);
}

void OfiWorker::finish(Operation& operation, const char* failure) {
    if (operation.role == Operation::Role::one_sided) {
        --operation.peer->one_sided_pending;
        --one_sided_pending_;
        count_toward_flushes(operation, failure);
    }
    Completion& completion = *operation.completion;
    spare_operations_.push_back(&operation);
    completion.finish(completion, failure);
}

// One-sided operations complete only once they have taken effect, so a flush just waits for the earlier ones.
Posted OfiWorker::flush(const OfiEndpoint* peer, Completion& completion) {
    const std::size_t pending = peer ? peer->one_sided_pending : one_sided_pending_;
    if (pending == 0) return Posted::done;
    flushes_.push_back({peer, last_serial_, pending, &completion});
    return Posted::pending;
}

void OfiWorker::count_toward_flushes(const Operation& operation, const char* failure) {
    std::list<Flush> over;
    for (auto next = flushes_.begin(); next != flushes_.end();) {
        const auto flush = next++;
        const bool covers =
            operation.serial <= flush->last_serial && (!flush->peer || flush->peer == operation.peer);
        if (covers && (--flush->remaining == 0 || failure)) over.splice(over.end(), flushes_, flush);
    }
    for (const Flush& flush : over) flush.completion->finish(*flush.completion, failure);
}

bool OfiWorker::arm() {
    // Nothing announces that a refused operation would now be accepted.
    return refusals_.empty() && queue_->arm(!backlogs_.empty());
}

}  // namespace methane::netmod::ofi
