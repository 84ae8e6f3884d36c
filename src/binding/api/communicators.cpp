#include "binding/api/communicators.hpp"

#include <algorithm>

#include "binding/api/abi.hpp"
#include "binding/api/arguments.hpp"
#include "mpi/comm_retirement.hpp"
#include "mpi/dynamic/spawn.hpp"
#include "mpi/split_type.hpp"

namespace methane::api {
namespace {

std::vector<Info::Entry> entries_of(const Info* info) {
    return info ? info->entries() : std::vector<Info::Entry>{};
}

void require_subgroup(const Comm& comm, const Group& group) {
    for (int rank = 0; rank < group.size(); ++rank) {
        if (comm.team().members().rank_of(group.members()[rank]) == undefined)
            throw Error(ErrorClass::group, "member {} of the group is not in {}", rank, comm.name());
    }
}

void require_tag(int tag) {
    if (tag == any_tag) throw Error(ErrorClass::tag, "the tag is MPI_ANY_TAG; this call needs 0 or more");
    require_not_negative(tag, "the tag", ErrorClass::tag);
}

void require_user_made(const Comm& comm) {
    if (&comm == &Comm::world()) throw Error(ErrorClass::comm, "MPI_COMM_WORLD cannot be freed");
    if (&comm == &Comm::self()) throw Error(ErrorClass::comm, "MPI_COMM_SELF cannot be freed");
}

}  // namespace

int checked_member(const Comm& comm, int rank, const char* role, ErrorClass error_class) {
    if (rank < 0 || rank >= comm.size())
        throw Error(error_class, "{} {} is not in {}, whose ranks are 0 to {}", role, rank_text(rank),
                    comm.name(), comm.size() - 1);
    return rank;
}

void comm_compare(const Comm& left, const Comm& right, Comparison& result) {
    if (&left == &right) {
        result = Comparison::identical;
    } else if (left.is_inter() != right.is_inter()) {
        result = Comparison::unequal;
    } else {
        // Comparisons are listed from the closest to the loosest.
        result = std::max({Comparison::congruent, compare(left.team().members(), right.team().members()),
                           compare(left.team().peers(), right.team().peers())});
    }
}

void comm_remote_size(const Comm& comm, int& size) {
    comm.require_inter();
    size = comm.peer_count();
}

void comm_remote_group(const Comm& comm, Ref<Group>& group) {
    comm.require_inter();
    group = Group::of(comm.team().peers(), comm.session());
}

// The standard cuts a long name, and drops its trailing spaces.
void comm_set_name(Comm& comm, std::string_view name) { comm.set_name(abi::kept_name(name)); }

void comm_set_info(Comm& comm, const Info* info) { comm.add_hints(entries_of(info)); }

void comm_dup_with_info(Comm& comm, const Info* info, Ref<Comm>& copy) {
    copy = duplicate(comm, entries_of(info));
}

void comm_idup_with_info(Comm& comm, const Info* info, Ref<Comm>& copy, device::RequestPtr& request) {
    request = start_duplicate(comm, entries_of(info), copy);
}

void comm_create(Comm& comm, const Group& group, Ref<Comm>& result) {
    require_subgroup(comm, group);
    if (comm.is_inter()) {
        result = split(comm, group.rank() == undefined ? undefined : 0, group.rank());
    } else {
        result = create_from_group(comm, group.members(), collective_creation_tag);
    }
}

void comm_create_group(Comm& comm, const Group& group, int tag, Ref<Comm>& result) {
    comm.require_intra();
    require_tag(tag);
    require_subgroup(comm, group);
    result = create_from_group(comm, group.members(), tag);
}

void comm_split(Comm& comm, int color, int key, Ref<Comm>& result) {
    if (color < 0 && color != undefined)
        throw Error(ErrorClass::arg, "color {} is negative; it must be 0 or more, or MPI_UNDEFINED", color);
    result = split(comm, color, key);
}

void comm_split_type(Comm& comm, int type, int key, Info* info, Ref<Comm>& result) {
    result = split_by_type(comm, type, key, info);
    if (result) comm_set_info(*result, info);
}

void comm_free(Comm& comm) {
    require_user_made(comm);
    retire(comm);
}

void comm_disconnect(Comm& comm) {
    require_user_made(comm);
    disconnect(comm);
}

void comm_get_parent(Ref<Comm>& parent) { parent = parent_comm(); }

void intercomm_create(Comm& local, int local_leader, Comm* bridge, int remote_leader, int tag,
                      Ref<Comm>& result) {
    local.require_intra();
    checked_member(local, local_leader, "local leader");
    require_tag(tag);
    result = create_inter(local, local_leader, {bridge, remote_leader, tag});
}

void intercomm_merge(Comm& inter, bool high, Ref<Comm>& result) {
    inter.require_inter();
    result = merge(inter, high);
}

}  // namespace methane::api
