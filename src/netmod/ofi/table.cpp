// The libfabric netmod's function table. Active messages are untagged, and each payload has a tag of its own.
#include <rdma/fi_tagged.h>

#include "netmod/ofi/one_sided.hpp"

namespace methane::netmod::ofi {
namespace {

Provider* provider = nullptr;  // not destroyed at exit: a job may end without finalizing

OfiWorker& own(Worker& worker) { return static_cast<OfiWorker&>(worker); }
OfiEndpoint& own(Endpoint& endpoint) { return static_cast<OfiEndpoint&>(endpoint); }
OfiRegion& own(Region& region) { return static_cast<OfiRegion&>(region); }
OfiRemoteRegion& own(RemoteRegion& region) { return static_cast<OfiRemoteRegion&>(region); }

Operation two_sided(Operation::Issue issue, Endpoint& peer, Bytes data, Completion& completion,
                    std::uint64_t tag = 0) {
    return {.role = Operation::Role::two_sided,
            .issue = issue,
            .peer = &own(peer),
            .completion = &completion,
            .data = const_cast<std::byte*>(data.data()),
            .length = data.size(),
            .key = tag};
}

Posted send_active(Endpoint& endpoint, Bytes message, Completion& completion) {
    const OfiEndpoint& to = own(endpoint);
    ++to.worker.counters.active_messages;
    if (message.size() <= provider->info().tx_attr->inject_size && to.backlog.empty() &&
        fi_inject(to.sender, message.data(), message.size(), to.address) == 0) {
        return Posted::done;
    }
    const auto issue = [](fid_ep* handle, Operation& self) {
        return fi_send(handle, self.data, self.length, nullptr, self.peer->address, &self.context);
    };
    return to.worker.start(two_sided(issue, endpoint, message, completion));
}

Posted send_split(Endpoint& endpoint, Bytes head, Bytes tail, Completion& completion) {
    OfiEndpoint& to = own(endpoint);
    ++to.worker.counters.active_messages;
    const auto issue = [](fid_ep* handle, Operation& self) {
        const iovec parts[] = {{const_cast<std::byte*>(self.head.data()), self.head.size()},
                               {self.data, self.length}};
        return fi_sendv(handle, parts, nullptr, std::size(parts), self.peer->address, &self.context);
    };
    Operation operation = two_sided(issue, to, tail, completion);
    operation.head = head;
    return to.worker.start(operation);
}

// Each piece has its own tag, so they need not arrive in order.
std::uint64_t tag_of_piece(const Operation& operation) {
    return operation.key + operation.remote_address / Operation::longest_piece;
}

// A socket copies a payload to near the start of a page, where long buffers tend to lie too. That is the
// cliff in base/copy.hpp, so padding goes first.
struct PaddedPiece {
    explicit PaddedPiece(const Operation& operation)
        : parts{{operation.peer->worker.padding.data(), operation.peer->worker.padding.size()},
                {operation.data, operation.piece()}} {}

    const iovec* first() const { return std::end(parts) - count; }

    iovec parts[2];
    std::size_t count = provider->is_stream() ? 2 : 1;
};

void receive_payload(Endpoint& from, std::span<std::byte> buffer, Ticket& ticket, Completion& completion) {
    const std::uint64_t tag = own(from).worker.unique_numbers(buffer.size() / Operation::longest_piece + 1);
    write_ticket(ticket, tag);
    const auto issue = [](fid_ep*, Operation& self) {
        const PaddedPiece piece(self);
        return fi_trecvv(self.peer->worker.handle(), piece.first(), nullptr, piece.count, FI_ADDR_UNSPEC,
                         tag_of_piece(self), 0, &self.context);
    };
    own(from).worker.start(two_sided(issue, from, buffer, completion, tag));
}

Posted send_payload(Endpoint& to, Bytes payload, const Ticket& ticket, Completion& completion) {
    ++own(to).worker.counters.payloads;
    const auto issue = [](fid_ep* handle, Operation& self) {
        const PaddedPiece piece(self);
        return fi_tsendv(handle, piece.first(), nullptr, piece.count, self.peer->address, tag_of_piece(self),
                         &self.context);
    };
    return own(to).worker.start(
        two_sided(issue, to, payload, completion, read_as<std::uint64_t>(ticket.bytes)));
}

constexpr Netmod table = {
    .name = "ofi",
    .init = [](const Setup& setup) { provider = new Provider(setup); },
    .finalize = [] { delete std::exchange(provider, nullptr); },
    .open_worker = [](const Upcalls& upcalls, Limits& limits) -> Worker* {
        limits = provider->limits();
        return new OfiWorker(*provider, upcalls);
    },
    .close_worker = [](Worker& worker) { delete &own(worker); },
    .progress = [](Worker& worker) -> unsigned { return own(worker).progress(); },
    .descriptor = [](Worker& worker) { return own(worker).descriptor(); },
    .arm = [](Worker& worker) { return own(worker).arm(); },
    .address = [](Worker& worker) { return own(worker).address(); },
    .connect = [](Worker& worker, const std::string& address, int peer) -> Endpoint* {
        return &own(worker).connect(address, peer);
    },
    .disconnect = [](Endpoint& endpoint) { own(endpoint).worker.disconnect(own(endpoint)); },
    .expect_disconnects = [](Worker& worker) { own(worker).expect_disconnects(); },
    .send_active = send_active,
    .send_split = send_split,
    .receive_payload = receive_payload,
    .send_payload = send_payload,
    .one_sided_support =
        [](Worker& worker) {
            return OneSidedSupport{true, has_all_atomics(own(worker))};
        },
    .open_region = [](Worker& worker, std::span<std::byte> memory) -> Region* {
        return new OfiRegion(own(worker), memory);
    },
    .close_region = [](Region& region) { delete &own(region); },
    .pack_key = [](Region& region) { return own(region).pack_key(); },
    .open_remote_region = [](Endpoint& owner, const std::string& key) -> RemoteRegion* {
        return new OfiRemoteRegion(own(owner), key);
    },
    .close_remote_region = [](RemoteRegion& region) { delete &own(region); },
    .put = [](RemoteRegion& to, std::uint64_t offset, Bytes data,
              Completion& completion) { return own(to).put(offset, data, completion); },
    .get = [](RemoteRegion& from, std::uint64_t offset, std::span<std::byte> buffer,
              Completion& completion) { return own(from).get(offset, buffer, completion); },
    .atomic = [](RemoteRegion& at, std::uint64_t offset, const Atomic& atomic,
                 Completion& completion) { return own(at).apply(offset, atomic, completion); },
    .flush_endpoint =
        [](Endpoint& endpoint, Completion& completion) {
            return own(endpoint).worker.flush(&own(endpoint), completion);
        },
    .flush_worker = [](Worker& worker,
                       Completion& completion) { return own(worker).flush(nullptr, completion); },
};

}  // namespace
}  // namespace methane::netmod::ofi

constinit const methane::netmod::Netmod methane_netmod = methane::netmod::ofi::table;
