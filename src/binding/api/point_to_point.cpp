#include "binding/api/point_to_point.hpp"

#include "binding/api/directed_error.hpp"
#include "binding/api/requests.hpp"
#include "datatype/pack.hpp"
#include "device/explanation.hpp"
#include "device/progress.hpp"
#include "mpi/requests/buffered_sends.hpp"

namespace methane::api {
namespace {

void require_peer_or_nobody(const char* role, int rank, const Comm& comm) {
    if (is_peer(rank, comm) || rank == proc_null) return;
    throw Error(ErrorClass::rank, "{} {} is not in {}, whose {}ranks are 0 to {}", role, rank_text(rank),
                comm.name(), comm.is_inter() ? "remote " : "", comm.peer_count() - 1);
}

// A persistent request that calls `launch` in each round, and keeps the datatype alive for it.
template <typename Launch>
UserRequest persistent(const Datatype& type, Comm& comm, Launch launch) {
    return UserRequest::persistent([kept = Ref<const Datatype>(&type), launch] { return launch(); }, &comm);
}

// The checked arguments of a send-receive. Both halves are checked before either starts.
struct Exchange {
    Exchange(const ConstBuffer& its_data, device::Address its_to, const Buffer& its_buffer,
             device::Address its_from, Comm& its_comm)
        : data(its_data),
          buffer(its_buffer),
          to(its_to),
          from(its_from),
          comm(its_comm),
          sends(check_destination(to.rank, to.tag, comm)),
          receives(check_source(from.rank, from.tag, comm)) {}

    device::RequestPtr start_send() const {
        return sends ? device::start_send(comm.team(), data, to) : nullptr;
    }
    device::RequestPtr start_receive() const {
        return receives ? device::start_receive(comm.team(), buffer, from) : receive_from_nobody();
    }

    // Null unless METHANE_CHECK is on.
    Use begin_use(const ConstBuffer& sent) const {
        if (!is_checking) [[likely]]
            return nullptr;
        Use use = use_of_exchange(sent, to, buffer, from, comm);
        use->begin();
        return use;
    }

    // The send is finished even if the receive fails, since the caller may then reuse its data.
    [[gnu::always_inline]] void run(device::Status& status) const {
        const Use use = begin_use(data);
        // A message to oneself is copied only once if its receive is there first.
        const device::RequestPtr early = to.rank == comm.rank() ? start_receive() : nullptr;
        const device::RequestPtr send = start_send();
        status = status_from_nobody;
        try {
            if (early) {
                device::finish_receive(*early, status);
            } else if (receives) {
                device::receive(comm.team(), buffer, from, status);
            }
        } catch (const Error&) {
            if (send) device::wait(*send);
            throw;
        }
        if (!send) return;
        device::wait(*send);
        if (send->error()) throw *send->error();
    }

    ConstBuffer data;
    Buffer buffer;
    device::Address to, from;
    Comm& comm;
    bool sends, receives;
};

// These return whether a message was there.
bool look(device::Address from, Comm& comm, device::Status& status) {
    if (from.rank != proc_null) return device::peek(comm.team(), from, status);
    status = status_from_nobody;
    return true;
}

bool take(device::Address from, Comm& comm, Ref<MatchedMessage>& message, device::Status& status) {
    if (from.rank == proc_null) {
        message = &MatchedMessage::no_proc();
        status = status_from_nobody;
    } else if (device::Arrival* const arrival = device::claim(comm.team(), from, status)) {
        message = make_ref<MatchedMessage>(comm, *arrival);
    }
    return static_cast<bool>(message);
}

template <typename Condition>
void wait_for_message(device::Address from, const Comm& comm, Condition&& has_come) {
    const device::Purpose purpose(
        [&](device::Explanation& explanation) { explanation.probe(comm.team(), from); });
    device::wait_until(&comm.team().vci(), has_come);
}

}  // namespace

void check_unusual_destination(int dest, int tag, const Comm& comm) {
    require_peer_or_nobody("destination", dest, comm);
    if (tag < 0) throw Error(ErrorClass::tag, "tag {} is negative; a send needs 0 or more", rank_text(tag));
}

void check_unusual_source(int source, int tag, const Comm& comm) {
    if (source != any_source) require_peer_or_nobody("source", source, comm);
    if (tag < 0 && tag != any_tag)
        throw Error(ErrorClass::tag, "tag {} is negative; a receive needs 0 or more, or MPI_ANY_TAG", tag);
}

void ssend(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm) {
    send(address, count, type, dest, tag, comm, device::SendMode::synchronous);
}

void bsend(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm) {
    const ConstBuffer data = checked_buffer(address, count, type);
    if (!check_destination(dest, tag, comm)) return;
    if (is_checking) check_send(data, {dest, tag}, comm);
    buffered::send(comm, data, {dest, tag});
}

void issend(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm,
            device::RequestPtr& request) {
    isend(address, count, type, dest, tag, comm, request, device::SendMode::synchronous);
}

void ibsend(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm,
            device::RequestPtr&) {
    bsend(address, count, type, dest, tag, comm);
}

void send_init(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm,
               UserRequest& request, device::SendMode mode) {
    const ConstBuffer data = checked_buffer(address, count, type);
    const bool sends = check_destination(dest, tag, comm);
    request = persistent(type, comm, [=, &comm] {
        return sends ? device::start_send(comm.team(), data, {dest, tag}, mode) : nullptr;
    });
    if (is_checking) request.watch(use_of_send(data, {dest, tag}, comm));
}

void ssend_init(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm,
                UserRequest& request) {
    send_init(address, count, type, dest, tag, comm, request, device::SendMode::synchronous);
}

void bsend_init(const void* address, Count count, const Datatype& type, int dest, int tag, Comm& comm,
                UserRequest& request) {
    const ConstBuffer data = checked_buffer(address, count, type);
    const bool sends = check_destination(dest, tag, comm);
    request = persistent(type, comm, [=, &comm] {
        if (sends) buffered::send(comm, data, {dest, tag});
        return device::RequestPtr();
    });
    if (is_checking) request.watch(use_of_send(data, {dest, tag}, comm));
}

void recv_init(void* address, Count count, const Datatype& type, int source, int tag, Comm& comm,
               UserRequest& request) {
    const Buffer buffer = checked_buffer(address, count, type);
    const bool receives = check_source(source, tag, comm);
    request = persistent(type, comm, [=, &comm] {
        return receives ? device::start_receive(comm.team(), buffer, {source, tag}) : receive_from_nobody();
    });
    if (is_checking) request.watch(use_of_receive(buffer, {source, tag}, comm));
}

void sendrecv(const void* send_address, Count send_count, const Datatype& send_type, int dest, int send_tag,
              void* receive_address, Count receive_count, const Datatype& receive_type, int source,
              int receive_tag, Comm& comm, device::Status& status) {
    const Exchange exchange(checked_buffer(send_address, send_count, send_type), {dest, send_tag},
                            checked_buffer(receive_address, receive_count, receive_type),
                            {source, receive_tag}, comm);
    exchange.run(status);
}

void isendrecv(const void* send_address, Count send_count, const Datatype& send_type, int dest, int send_tag,
               void* receive_address, Count receive_count, const Datatype& receive_type, int source,
               int receive_tag, Comm& comm, UserRequest& request) {
    const Exchange exchange(checked_buffer(send_address, send_count, send_type), {dest, send_tag},
                            checked_buffer(receive_address, receive_count, receive_type),
                            {source, receive_tag}, comm);
    Use use = exchange.begin_use(exchange.data);
    device::RequestPtr send = exchange.start_send();
    request = combine(exchange.start_receive(), std::move(send), comm);
    if (use) request.watch(std::move(use));
}

void sendrecv_replace(void* address, Count count, const Datatype& type, int dest, int send_tag, int source,
                      int receive_tag, Comm& comm, device::Status& status) {
    const Buffer buffer = checked_buffer(address, count, type);
    Exchange exchange(buffer, {dest, send_tag}, buffer, {source, receive_tag}, comm);
    std::unique_ptr<std::byte[]> packed;
    if (exchange.sends && exchange.receives) {
        packed = std::make_unique_for_overwrite<std::byte[]>(buffer.bytes());
        pack(buffer, 0, {packed.get(), static_cast<std::size_t>(buffer.bytes())});
        exchange.data = {packed.get(), buffer.bytes(), &predefined_type(TypeId::packed)};
    }
    exchange.run(status);
}

void isendrecv_replace(void* address, Count count, const Datatype& type, int dest, int send_tag, int source,
                       int receive_tag, Comm& comm, UserRequest& request) {
    const Buffer buffer = checked_buffer(address, count, type);
    const Exchange exchange(buffer, {dest, send_tag}, buffer, {source, receive_tag}, comm);
    Use use = exchange.begin_use({});
    if (exchange.sends) buffered::send_copy(comm, buffer, exchange.to);
    request = {exchange.start_receive(), &comm};
    if (use) request.watch(std::move(use));
}

[[gnu::flatten]] void probe(int source, int tag, Comm& comm, device::Status& status) {
    check_source(source, tag, comm);
    wait_for_message({source, tag}, comm, [&] { return look({source, tag}, comm, status); });
}

[[gnu::flatten]] void iprobe(int source, int tag, Comm& comm, bool& flag, device::Status& status) {
    check_source(source, tag, comm);
    flag = poll_once(&comm.team().vci(), [&] { return look({source, tag}, comm, status); });
}

[[gnu::flatten]] void mprobe(int source, int tag, Comm& comm, Ref<MatchedMessage>& message,
                             device::Status& status) {
    check_source(source, tag, comm);
    wait_for_message({source, tag}, comm, [&] { return take({source, tag}, comm, message, status); });
}

[[gnu::flatten]] void improbe(int source, int tag, Comm& comm, bool& flag, Ref<MatchedMessage>& message,
                              device::Status& status) {
    check_source(source, tag, comm);
    flag = poll_once(&comm.team().vci(), [&] { return take({source, tag}, comm, message, status); });
}

[[gnu::flatten]] void mrecv(void* address, Count count, const Datatype& type, MatchedMessage& message,
                            device::Status& status) {
    UserRequest request;
    imrecv(address, count, type, message, request);
    device::wait(*request.operation());
    on_behalf_of(message.comm(), [&] { request.report(status); });
}

void imrecv(void* address, Count count, const Datatype& type, MatchedMessage& message, UserRequest& request) {
    on_behalf_of(message.comm(), [&] {
        const Buffer buffer = checked_buffer(address, count, type);
        Use use = is_checking && message.comm() ? use_of_matched_receive(buffer, *message.comm()) : nullptr;
        if (use) use->begin();
        request = message.start_receive(buffer);
        if (use) request.watch(std::move(use));
    });
}

}  // namespace methane::api
