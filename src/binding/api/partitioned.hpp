// Partitioned communication. The functions on requests are templates over the ABI's view of a handle.
#pragma once

#include "binding/api/arguments.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane::api {

void psend_init(const void* address, int partitions, Count count, const Datatype& type, int dest, int tag,
                Comm& comm, const Info* info, UserRequest& request);
void precv_init(void* address, int partitions, Count count, const Datatype& type, int source, int tag,
                Comm& comm, const Info* info, UserRequest& request);

void mark_ready(int partition, const UserRequest& request);
void mark_range_ready(int low, int high, const UserRequest& request);
void mark_list_ready(int length, const int* partitions, const UserRequest& request);
bool test_partition(const UserRequest& request, int partition);

[[noreturn]] void refuse_unpartitioned();

[[gnu::always_inline]] inline const UserRequest& partitioned_request(const auto& handle) {
    if (handle.is_finished(0)) refuse_unpartitioned();
    return handle[0];
}

void pready(int partition, const auto& request) { mark_ready(partition, partitioned_request(request)); }

void pready_range(int low, int high, const auto& request) {
    mark_range_ready(low, high, partitioned_request(request));
}

void pready_list(int length, const int* partitions, const auto& request) {
    mark_list_ready(length, partitions, partitioned_request(request));
}

void parrived(const auto& request, int partition, bool& flag) {
    flag = request.is_null(0) || test_partition(partitioned_request(request), partition);
}

}  // namespace methane::api
