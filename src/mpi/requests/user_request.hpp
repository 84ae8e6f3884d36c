#pragma once

#include <functional>
#include <memory>

#include "device/request.hpp"
#include "mpi/comm.hpp"

namespace methane {

class BufferUse;

// What a request handle stands for. Most are plain: one operation of the device, completed once.
class UserRequest {
public:
    // All that makes a request other than plain. It runs on the user's threads, outside every lock.
    class Behavior {
    public:
        virtual ~Behavior() = default;

        virtual bool is_persistent() const { return false; }
        // Begins a round of a persistent request.
        virtual void start(device::RequestPtr& /*operation*/) {}
        // What must hold besides the operation's being done.
        virtual bool done() { return true; }
        // While done() is false: as Request::explain.
        virtual void explain(device::Explanation& explanation);
        virtual void cancel() {}
        // Once it is done: adds to the status, and throws what went wrong.
        virtual void report(device::Status& /*status*/) {}
        // The user frees the request. Returns false if the handle must stay valid for now.
        virtual bool let_go() { return true; }
        // Gives up the operations of its own.
        virtual void abandon_to(device::AbandonedRequests& /*list*/) {}
        // Its handle is gone.
        virtual void dispose() {}
    };

    constexpr UserRequest() = default;
    // A null operation counts as done. `comm` hears of errors.
    UserRequest(device::RequestPtr operation, Comm* comm) : operation_(std::move(operation)), comm_(comm) {}
    UserRequest(device::RequestPtr operation, Comm* comm, std::unique_ptr<Behavior> behavior);

    // A persistent request whose operation is done until its start() is called.
    static UserRequest persistent(device::RequestPtr operation, Comm* comm);
    // A persistent request that launches a new operation in each round.
    static UserRequest persistent(std::function<device::RequestPtr()> launch, Comm* comm);

    // Ends `use` when the program hears that the request is complete. A persistent one begins it in each
    // round.
    void watch(std::unique_ptr<BufferUse> use);

    const device::Request* operation() const { return operation_.get(); }
    Comm* comm() const { return comm_.get(); }
    Behavior* behavior() const { return behavior_.get(); }
    device::Vci* vci() const { return operation_ ? operation_->vci() : nullptr; }

    bool is_persistent() const { return behavior_ && behavior_->is_persistent(); }
    bool is_active() const { return active_; }
    bool done() const { return (!operation_ || operation_->done()) && (!behavior_ || behavior_->done()); }

    [[gnu::cold]] void explain(device::Explanation& explanation) const;

    // An inactive request can outlast its communicator's team.
    void require_connected() const;
    void start();
    void deactivate() { active_ = false; }
    void cancel();
    // Once it is done: fills in the status, then throws what went wrong.
    void report(device::Status& status) const;

    // The user has freed it. What is still under way passes to its session, if it has one.
    void dispose();

    void clear() {
        operation_.reset();
        behavior_.reset();
        comm_ = nullptr;
    }

private:
    device::RequestPtr operation_;
    Ref<Comm> comm_;
    std::unique_ptr<Behavior> behavior_;
    bool active_ = true;
};

// The operation of a receive from MPI_PROC_NULL, which is done and has that rank in its status.
device::RequestPtr receive_from_nobody();
inline constexpr device::Status status_from_nobody{.source = proc_null};

// A receive and a send as one request, whose status is the receive's.
UserRequest combine(device::RequestPtr receive, device::RequestPtr send, Comm& comm);

}  // namespace methane
