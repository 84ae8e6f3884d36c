// A UCP worker, its endpoints, and the two-sided operations on them.
#pragma once

#include <unordered_map>

#include "netmod/ucx/mailbox.hpp"
#include "netmod/ucx/schedules.hpp"

namespace methane::netmod::ucx {

class UcxWorker;

// Each mailbox has a tag, and each payload one of the others.
inline constexpr ucp_tag_t short_message_tag = 0, schedule_tag = 1, first_payload_tag = 2;

struct UcxEndpoint : Endpoint {
    UcxWorker& worker;
    int peer;
    ucp_ep_h handle = nullptr;
    bool failed = false;
};

// Lives in the room that a UCP request has for its user.
struct Operation {
    Completion* completion;
    // For a payload being received: its sender, and its place in the worker's list of them. Otherwise null.
    const UcxEndpoint* source;
    std::size_t slot;
};

// Another library that makes progress with a worker.
struct Companion {
    virtual ~Companion() = default;
    virtual void progress() = 0;
    // It has no descriptor, so the worker stays awake meanwhile.
    virtual bool is_busy() const = 0;
};

class UcxWorker : public Worker {
public:
    UcxWorker(const Context& context, const Upcalls& upcalls);
    UcxWorker(const UcxWorker&) = delete;
    UcxWorker& operator=(const UcxWorker&) = delete;
    ~UcxWorker();

    const Context& context() const { return context_; }
    ucp_worker_h handle() const { return handle_.get(); }

    // Ends in a jump to UCX, because the processor mispredicts each return that follows a system call. So
    // news wait for the next call.
    unsigned progress() {
        const bool has_more_to_do = has_news() || !short_messages_.is_stocked() ||
                                    !schedules_.mailbox().is_stocked() || companion ||
                                    has_lacked_memory.load(std::memory_order_relaxed);
        return has_more_to_do ? progress_and_tell() : ucp_worker_progress(handle());
    }
    int descriptor() const;
    bool arm();

    std::string address() const;
    UcxEndpoint& connect(const std::string& address, int peer);
    void disconnect(UcxEndpoint& endpoint);
    void expect_disconnects() { expecting_disconnects_ = true; }

    Posted send_active(UcxEndpoint& to, Bytes message, Completion& completion);
    Posted send_split(UcxEndpoint& to, Bytes head, Bytes tail, Completion& completion);
    void receive_payload(UcxEndpoint& from, std::span<std::byte> buffer, Ticket& ticket,
                         Completion& completion);
    Posted send_payload(UcxEndpoint& to, Bytes payload, const Ticket& ticket, Completion& completion);

    Schedules& schedules() { return schedules_; }

    Posted send_tagged(UcxEndpoint& to, Bytes message, ucp_tag_t tag, Completion& completion);
    // Has progress() run the completion. `failure` is null, or lasts for ever.
    void complete(Completion& completion, const char* failure) {
        outcomes_.push_back({&completion, failure});
    }

    // Give request_params() to a UCP call other than a receive, and its result to track().
    ucp_request_param_t request_params();
    Posted track(ucs_status_ptr_t request, Completion& completion);

    std::unique_ptr<Companion> companion;

private:
    struct Outcome {
        Completion* completion;
        const char* failure;
    };
    struct Failure {
        int peer;
        ucs_status_t status;
    };

    void set_message_handler();
    void request_finished(void* request, ucs_status_t status);
    void endpoint_failed(UcxEndpoint& endpoint, ucs_status_t status);
    // Null: from all endpoints.
    void cancel_receives(const UcxEndpoint* source);
    bool has_news() const { return !outcomes_.empty() || !failures_.empty(); }
    unsigned progress_and_tell();
    void tell_news();

    const Context& context_;
    Upcalls upcalls_;
    // UCX also finishes requests and fails endpoints inside a send, so these wait here for progress().
    std::vector<Outcome> outcomes_, outcomes_being_told_;
    std::vector<Failure> failures_;
    std::vector<Operation*> receives_;
    std::unordered_map<const UcxEndpoint*, std::unique_ptr<UcxEndpoint>> endpoints_;
    ucp_tag_t next_payload_tag_ = first_payload_tag;
    bool expecting_disconnects_ = false;
    // Destroying it may run callbacks that use the members above.
    Owned<ucp_worker, ucp_worker_destroy> handle_;
    Mailbox short_messages_;
    Schedules schedules_{*this};
};

}  // namespace methane::netmod::ucx
