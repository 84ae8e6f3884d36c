// MPI_Bsend and its buffers. A buffer's owner is a communicator, a session, or null for the whole process.
#pragma once

#include "device/messaging.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane::buffered {

struct Space {
    void* address = nullptr;
    Count size = 0;
    bool automatic = false;            // the library allocates what each message needs
    const Session* session = nullptr;  // of its owner
};

void attach(const RefCounted* owner, Space space);
// Waits until the buffer's messages are on their way. Returns an empty space if none was attached.
Space detach(const RefCounted* owner);
// Its own buffer, and those of its communicators.
void detach_all_of(const Session& session);
// For MPI_Finalize.
void detach_all();

// The request is done when the messages that are in the buffer now have left it. `comm` hears of
// its errors.
UserRequest start_flush(const RefCounted* owner, Comm* comm = nullptr);
void flush(const RefCounted* owner);

// Uses the communicator's buffer if it has one, or else its session's, or else the process's. Never waits.
void send(Comm& comm, const ConstBuffer& data, device::Address to);

// Sends a copy of the data, so that the caller may overwrite it at once. Needs no attached buffer.
void send_copy(Comm& comm, const ConstBuffer& data, device::Address to);

}  // namespace methane::buffered
