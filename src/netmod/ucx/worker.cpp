#include "netmod/ucx/worker.hpp"

#include <utility>

namespace methane::netmod::ucx {
namespace {

constexpr unsigned device_message_id = 0;

ucp_worker_h create_worker(const Context& context) {
    ucp_worker_params_t params{};
    params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    params.thread_mode = UCS_THREAD_MODE_SERIALIZED;  // any thread may enter, under the VCI's lock
    ucp_worker_h worker = nullptr;
    check(ucp_worker_create(context.handle(), &params, &worker), "create a worker");
    return worker;
}

}  // namespace

UcxWorker::UcxWorker(const Context& context, const Upcalls& upcalls)
    : context_(context),
      upcalls_(upcalls),
      handle_(create_worker(context)),
      short_messages_(handle(), short_message_tag, upcalls.deliver, upcalls.owner) {
    set_message_handler();
}

UcxWorker::~UcxWorker() {
    context_.report()("a UCX worker sent " + describe(counters));
    cancel_receives(nullptr);  // the endpoints go with the worker
}

void UcxWorker::set_message_handler() {
    ucp_am_handler_param_t params{};
    params.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                        UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
    params.id = device_message_id;
    params.flags = UCP_AM_FLAG_WHOLE_MSG;
    params.arg = &upcalls_;
    params.cb = [](void* upcalls, const void* header, std::size_t header_length, void* data,
                   std::size_t length, const ucp_am_recv_param_t*) noexcept {
        const Upcalls& device = *static_cast<Upcalls*>(upcalls);
        const Bytes head(static_cast<const std::byte*>(header), header_length);
        const Bytes tail(static_cast<const std::byte*>(data), length);
        head.empty() ? device.deliver(device.owner, tail) : device.deliver_split(device.owner, head, tail);
        return UCS_OK;
    };
    check(ucp_worker_set_am_recv_handler(handle(), &params), "set a message handler");
}

unsigned UcxWorker::progress_and_tell() {
    if (has_lacked_memory) fail("UCX has no memory for its buffers; ulimit -v may be too low");
    short_messages_.restock();
    schedules_.mailbox().restock();
    if (companion) companion->progress();
    if (!has_news()) return ucp_worker_progress(handle());
    tell_news();
    return 1;
}

void UcxWorker::tell_news() {
    for (const Failure& failure : std::exchange(failures_, {})) {
        if (!expecting_disconnects_) {
            upcalls_.peer_failed(upcalls_.owner, failure.peer, ucs_status_string(failure.status));
        }
    }
    // Completions post operations, which may add outcomes.
    outcomes_being_told_.swap(outcomes_);
    for (const auto& [completion, failure] : outcomes_being_told_) completion->finish(*completion, failure);
    outcomes_being_told_.clear();
}

int UcxWorker::descriptor() const {
    int number = -1;
    check(ucp_worker_get_efd(handle(), &number), "give a descriptor to sleep on");
    return number;
}

bool UcxWorker::arm() {
    if (has_news() || (companion && companion->is_busy())) return false;
    const ucs_status_t status = ucp_worker_arm(handle());
    if (status == UCS_ERR_BUSY) return false;
    check(status, "prepare a worker for sleep");
    return true;
}

std::string UcxWorker::address() const {
    ucp_worker_attr_t attributes{};
    attributes.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS;
    check(ucp_worker_query(handle(), &attributes), "give a worker's address");
    std::string address(reinterpret_cast<const char*>(attributes.address), attributes.address_length);
    ucp_worker_release_address(handle(), attributes.address);
    return address;
}

UcxEndpoint& UcxWorker::connect(const std::string& address, int peer) {
    auto endpoint = std::make_unique<UcxEndpoint>(UcxEndpoint{{}, *this, peer});
    ucp_ep_params_t params{};
    params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    params.address = reinterpret_cast<const ucp_address_t*>(address.data());
    // Not UCP_ERR_HANDLING_MODE_PEER: it rules out UCX's shared memory and, in 1.22, all atomics. Without it
    // UCX promises no report, but calls the handler when a transport fails, as TCP does on a peer's exit.
    params.err_handler.arg = endpoint.get();
    params.err_handler.cb = [](void* argument, ucp_ep_h, ucs_status_t status) noexcept {
        auto& failed = *static_cast<UcxEndpoint*>(argument);
        failed.worker.endpoint_failed(failed, status);
    };
    check(ucp_ep_create(handle(), &params, &endpoint->handle), "reach a peer");
    UcxEndpoint& connected = *endpoint;
    endpoints_.emplace(&connected, std::move(endpoint));
    return connected;
}

void UcxWorker::disconnect(UcxEndpoint& endpoint) {
    const ucp_request_param_t flush_first{};
    ucs_status_ptr_t closing = ucp_ep_close_nbx(endpoint.handle, &flush_first);
    if (UCS_PTR_IS_PTR(closing)) ucp_request_free(closing);  // UCX carries on by itself
    endpoints_.erase(&endpoint);
}

void UcxWorker::endpoint_failed(UcxEndpoint& endpoint, ucs_status_t status) {
    endpoint.failed = true;
    failures_.push_back({endpoint.peer, status});
    cancel_receives(&endpoint);  // UCX does not know whom they wait for
}

void UcxWorker::cancel_receives(const UcxEndpoint* source) {
    // From the back, as a cancelled receive leaves the list at once and the last one takes its slot.
    for (std::size_t slot = receives_.size(); slot-- > 0;) {
        if (!source || receives_[slot]->source == source) ucp_request_cancel(handle(), receives_[slot]);
    }
}

ucp_request_param_t UcxWorker::request_params() {
    ucp_request_param_t params;  // UCX reads only the fields in the mask
    params.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    params.memory_type = UCS_MEMORY_TYPE_HOST;
    params.user_data = this;
    params.cb.send = [](void* request, ucs_status_t status, void* self) noexcept {
        static_cast<UcxWorker*>(self)->request_finished(request, status);
    };
    return params;
}

Posted UcxWorker::track(ucs_status_ptr_t request, Completion& completion) {
    if (request == nullptr) return Posted::done;
    if (UCS_PTR_IS_ERR(request)) {
        complete(completion, ucs_status_string(UCS_PTR_STATUS(request)));
    } else {
        *static_cast<Operation*>(request) = {.completion = &completion, .source = nullptr, .slot = 0};
    }
    return Posted::pending;
}

void UcxWorker::request_finished(void* request, ucs_status_t status) {
    const Operation& operation = *static_cast<Operation*>(request);
    if (operation.source) {
        receives_.back()->slot = operation.slot;
        receives_[operation.slot] = receives_.back();
        receives_.pop_back();
    }
    complete(*operation.completion, status == UCS_OK ? nullptr : ucs_status_string(status));
    ucp_request_free(request);
}

Posted UcxWorker::send_tagged(UcxEndpoint& to, Bytes message, ucp_tag_t tag, Completion& completion) {
    const ucp_request_param_t params = request_params();
    return track(ucp_tag_send_nbx(to.handle, message.data(), message.size(), tag, &params), completion);
}

Posted UcxWorker::send_active(UcxEndpoint& to, Bytes message, Completion& completion) {
    if (message.size() > Mailbox::capacity || context_.has_rdma())
        return send_split(to, {}, message, completion);
    ++counters.active_messages;
    return send_tagged(to, message, short_message_tag, completion);
}

Posted UcxWorker::send_split(UcxEndpoint& to, Bytes head, Bytes tail, Completion& completion) {
    ++counters.active_messages;
    ucp_request_param_t params = request_params();
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    params.flags = UCP_AM_SEND_FLAG_EAGER;
    return track(ucp_am_send_nbx(to.handle, device_message_id, head.data(), head.size(), tail.data(),
                                 tail.size(), &params),
                 completion);
}

// The ticket is a tag that only this receive matches. Receives are matched in a hash table, and UCX picks the
// protocol: with RDMA a zero-copy rendezvous, over TCP a stream of segments straight from the sender's
// buffer.
void UcxWorker::receive_payload(UcxEndpoint& from, std::span<std::byte> buffer, Ticket& ticket,
                                Completion& completion) {
    const ucp_tag_t tag = next_payload_tag_++;
    write_ticket(ticket, tag);
    ucp_request_param_t params = request_params();
    params.cb.recv = [](void* request, ucs_status_t status, const ucp_tag_recv_info_t*, void* self) noexcept {
        static_cast<UcxWorker*>(self)->request_finished(request, status);
    };
    ucs_status_ptr_t request =
        ucp_tag_recv_nbx(handle(), buffer.data(), buffer.size(), tag, whole_tag, &params);
    // It cannot be complete: the sender has no ticket yet.
    if (UCS_PTR_IS_ERR(request)) check(UCS_PTR_STATUS(request), "post a receive");
    auto* operation = static_cast<Operation*>(request);
    *operation = {.completion = &completion, .source = &from, .slot = receives_.size()};
    receives_.push_back(operation);
    if (from.failed) ucp_request_cancel(handle(), request);
}

Posted UcxWorker::send_payload(UcxEndpoint& to, Bytes payload, const Ticket& ticket, Completion& completion) {
    ++counters.payloads;
    return send_tagged(to, payload, read_as<ucp_tag_t>(ticket.bytes), completion);
}

}  // namespace methane::netmod::ucx
