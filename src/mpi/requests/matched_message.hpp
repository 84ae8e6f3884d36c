#pragma once

#include "base/pool.hpp"
#include "device/messaging.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane {

// A message that a probe has taken out of matching, for the prober alone to receive.
class MatchedMessage : public RefCounted, public Pooled {
public:
    // MPI_MESSAGE_NO_PROC
    static MatchedMessage& no_proc() {
        static auto* const message = new MatchedMessage;
        return *message;
    }

    MatchedMessage(Comm& comm, device::Arrival& arrival) : comm_(&comm), arrival_(&arrival) {}

    bool is_spent() const { return !arrival_; }

    UserRequest start_receive(const Buffer& buffer) {
        if (!comm_) return {receive_from_nobody(), nullptr};
        UserRequest request(device::start_receive(comm_->team(), buffer, *arrival_), comm_.get());
        arrival_ = nullptr;
        return request;
    }

    // Null for no_proc().
    Comm* comm() const { return comm_.get(); }

private:
    MatchedMessage() { make_permanent(); }

    Ref<Comm> comm_;
    device::Arrival* arrival_ = nullptr;
};

}  // namespace methane
