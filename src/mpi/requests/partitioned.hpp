// Partitioned communication.
//
// The sender's init call sends a greeting with the user's tag, and the receiver's posts a receive for one, so
// they match in order like any messages. The greeting names a tag of the pair's own, which all else has.
//
// Partitions that are ready wait for others, until there are enough bytes or progress runs. If all become
// ready in that time, the round is one message. Otherwise it opens with an empty one, and each run of
// partitions then travels as two: a notice of which they are, and their data.
#pragma once

#include <span>

#include "device/messaging.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane::partitioned {

// Consecutive partitions.
struct Run {
    int first;
    int count;
};

// The buffers hold all the partitions. The peer may be proc_null.
UserRequest make_send(Comm& comm, const ConstBuffer& data, int partitions, int dest, int tag);
UserRequest make_receive(Comm& comm, const Buffer& buffer, int partitions, int source, int tag);

// Any number of threads may call these on one request at once. If mark_ready throws, it has sent nothing.
void mark_ready(const UserRequest& request, std::span<const Run> runs);
void mark_ready(const UserRequest& request, int partition);
// Looks only at what has arrived: combine it with device::poll().
bool has_arrived(const UserRequest& request, int partition);

}  // namespace methane::partitioned
