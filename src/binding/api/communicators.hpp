#pragma once

#include <string>
#include <string_view>

#include "device/request.hpp"
#include "mpi/comm.hpp"
#include "mpi/comm_creation.hpp"
#include "mpi/group.hpp"

namespace methane::api {

// Returns `rank` if it is in the communicator's local group. `role` names it in the error.
int checked_member(const Comm& comm, int rank, const char* role, ErrorClass error_class = ErrorClass::rank);

inline void comm_size(const Comm& comm, int& size) { size = comm.size(); }
inline void comm_rank(const Comm& comm, int& rank) { rank = comm.rank(); }
inline void comm_group(const Comm& comm, Ref<Group>& group) {
    group = Group::of(comm.team().members(), comm.session());
}
void comm_compare(const Comm& left, const Comm& right, Comparison& result);
inline void comm_test_inter(const Comm& comm, bool& is_inter) { is_inter = comm.is_inter(); }
void comm_remote_size(const Comm& comm, int& size);
void comm_remote_group(const Comm& comm, Ref<Group>& group);

void comm_set_name(Comm& comm, std::string_view name);
inline void comm_get_name(const Comm* comm, std::string& name) {
    name = comm ? comm->given_name() : "MPI_COMM_NULL";
}
void comm_set_info(Comm& comm, const Info* info);
inline void comm_get_info(const Comm& comm, Ref<Info>& info) { info = make_ref<Info>(comm.hints()); }

void comm_dup_with_info(Comm& comm, const Info* info, Ref<Comm>& copy);
inline void comm_dup(Comm& comm, Ref<Comm>& copy) { comm_dup_with_info(comm, nullptr, copy); }
void comm_idup_with_info(Comm& comm, const Info* info, Ref<Comm>& copy, device::RequestPtr& request);
inline void comm_idup(Comm& comm, Ref<Comm>& copy, device::RequestPtr& request) {
    comm_idup_with_info(comm, nullptr, copy, request);
}
void comm_create(Comm& comm, const Group& group, Ref<Comm>& result);
void comm_create_group(Comm& comm, const Group& group, int tag, Ref<Comm>& result);
void comm_split(Comm& comm, int color, int key, Ref<Comm>& result);
void comm_split_type(Comm& comm, int type, int key, Info* info, Ref<Comm>& result);
void comm_free(Comm& comm);
void comm_disconnect(Comm& comm);
void comm_get_parent(Ref<Comm>& parent);

void intercomm_create(Comm& local, int local_leader, Comm* bridge, int remote_leader, int tag,
                      Ref<Comm>& result);
void intercomm_merge(Comm& inter, bool high, Ref<Comm>& result);

}  // namespace methane::api
