#include "mpi/requests/user_request.hpp"

#include "device/explanation.hpp"
#include "device/progress.hpp"
#include "mpi/checking/buffer_use.hpp"

namespace methane {
namespace {

class Restart final : public UserRequest::Behavior {
    bool is_persistent() const override { return true; }
    void start(device::RequestPtr& operation) override {
        if (operation) operation->start();
    }
};

class Relaunch final : public UserRequest::Behavior {
public:
    explicit Relaunch(std::function<device::RequestPtr()> launch) : launch_(std::move(launch)) {}

private:
    bool is_persistent() const override { return true; }
    void start(device::RequestPtr& operation) override { operation = launch_(); }

    std::function<device::RequestPtr()> launch_;
};

// The status is the receive's. If that says "not cancelled", the message must have been sent too.
class AlsoSend final : public UserRequest::Behavior {
public:
    AlsoSend(device::RequestPtr send, const device::Request* receive)
        : send_(std::move(send)), receive_(receive) {}

private:
    bool done() override { return send_->done(); }
    void explain(device::Explanation& explanation) override { send_->explain(explanation); }
    void cancel() override {
        if (!receive_->done()) send_->cancel();
    }
    void report(device::Status& status) override {
        if (send_->error()) throw *send_->error();
        if (send_->status().cancelled && !status.cancelled)
            throw Error(ErrorClass::request,
                        "MPI_Cancel withdrew the send, but came too late for the receive");
    }
    void abandon_to(device::AbandonedRequests& list) override { list.adopt(std::move(send_)); }

    device::RequestPtr send_;
    const device::Request* receive_;
};

// Adds to what a send, a receive or a collective does anyway.
class Watch final : public UserRequest::Behavior {
public:
    Watch(std::unique_ptr<Behavior> inner, std::unique_ptr<BufferUse> use)
        : inner_(inner ? std::move(inner) : std::make_unique<Behavior>()), use_(std::move(use)) {}

private:
    bool is_persistent() const override { return inner_->is_persistent(); }
    void start(device::RequestPtr& operation) override {
        use_->begin();
        try {
            inner_->start(operation);
        } catch (...) {
            use_->forget();
            throw;
        }
    }
    bool done() override { return inner_->done(); }
    void explain(device::Explanation& explanation) override { inner_->explain(explanation); }
    void cancel() override { inner_->cancel(); }
    void report(device::Status& status) override {
        use_->end();
        inner_->report(status);
    }
    void abandon_to(device::AbandonedRequests& list) override { inner_->abandon_to(list); }

    std::unique_ptr<Behavior> inner_;
    std::unique_ptr<BufferUse> use_;
};

class NoReceive final : public device::Request {
public:
    NoReceive() {
        status_ = status_from_nobody;
        set_done();
    }

private:
    void destroy() override {}  // all such receives share one
};

}  // namespace

UserRequest::UserRequest(device::RequestPtr operation, Comm* comm, std::unique_ptr<Behavior> behavior)
    : operation_(std::move(operation)),
      comm_(comm),
      behavior_(std::move(behavior)),
      active_(!is_persistent()) {}

UserRequest UserRequest::persistent(device::RequestPtr operation, Comm* comm) {
    return {std::move(operation), comm, std::make_unique<Restart>()};
}

UserRequest UserRequest::persistent(std::function<device::RequestPtr()> launch, Comm* comm) {
    return {nullptr, comm, std::make_unique<Relaunch>(std::move(launch))};
}

void UserRequest::watch(std::unique_ptr<BufferUse> use) {
    behavior_ = std::make_unique<Watch>(std::move(behavior_), std::move(use));
}

void UserRequest::Behavior::explain(device::Explanation& explanation) {
    explanation.unknown("an operation that is under way");
}

void UserRequest::explain(device::Explanation& explanation) const {
    if (operation_ && !operation_->done()) return operation_->explain(explanation);
    if (behavior_) behavior_->explain(explanation);
}

void UserRequest::require_connected() const {
    if (comm_ && !comm_->has_team())
        throw Error(ErrorClass::comm,
                    "the request's communicator has been disconnected, or ended by MPI_Finalize");
}

void UserRequest::start() {
    if (!is_persistent())
        throw Error(ErrorClass::request, "the request is not persistent, so it cannot be started");
    if (active_)
        throw Error(ErrorClass::request, "the request is still active; complete it before starting it again");
    require_connected();
    behavior_->start(operation_);
    active_ = true;
}

void UserRequest::cancel() {
    if (!active_)
        throw Error(ErrorClass::request,
                    "the persistent request is not active, so there is nothing to cancel");
    // Another thread may be waiting, and destroys the request as soon as its operation is done.
    device::Request* const pending = operation_ && !operation_->done() ? operation_.get() : nullptr;
    if (behavior_) behavior_->cancel();
    if (pending) pending->cancel();
    device::wake_sleepers();
}

void UserRequest::report(device::Status& status) const {
    if (operation_) status = operation_->status();
    if (behavior_) behavior_->report(status);  // also after a failure, which ends a buffer's use all the same
    if (operation_ && operation_->error()) throw *operation_->error();
}

void UserRequest::dispose() {
    if (behavior_) behavior_->dispose();
    if (!comm_ || !comm_->session()) return;
    device::AbandonedRequests& list = comm_->session()->freed_requests();
    list.adopt(std::move(operation_));
    if (behavior_) behavior_->abandon_to(list);
}

device::RequestPtr receive_from_nobody() {
    static auto* const request = new NoReceive;
    return device::RequestPtr(request);
}

UserRequest combine(device::RequestPtr receive, device::RequestPtr send, Comm& comm) {
    if (!send) return {std::move(receive), &comm};
    auto also_send = std::make_unique<AlsoSend>(std::move(send), receive.get());
    return {std::move(receive), &comm, std::move(also_send)};
}

}  // namespace methane
