// MPI_Bsend and its buffers. A buffer's owner is a communicator, or null for the one of the whole process.
#pragma once

#include "device/messaging.hpp"
#include "mpi/user_request.hpp"

namespace methane::buffered {

struct Space {
    void* address = nullptr;
    Count size = 0;
    bool automatic = false;  // the library allocates what each message needs
};

void attach(const Comm* owner, Space space);
// Waits until the buffer's messages are on their way. Returns an empty space if none was attached.
Space detach(const Comm* owner);
// For MPI_Finalize.
void detach_all();

// The request is done when the messages that are in the buffer now have left it.
UserRequest start_flush(Comm* owner);
void flush(Comm* owner);

// Uses the communicator's buffer if it has one, and else the process's. Never waits.
void send(Comm& comm, const ConstBuffer& data, device::Address to);

// Sends a copy of the data, so that the caller may overwrite it at once. Needs no attached buffer.
void send_copy(Comm& comm, const ConstBuffer& data, device::Address to);

}  // namespace methane::buffered
