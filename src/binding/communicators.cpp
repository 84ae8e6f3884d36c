#include "binding/communicators.hpp"

#include <algorithm>

#include "base/settings.hpp"
#include "base/topology.hpp"
#include "binding/abi.hpp"
#include "binding/arguments.hpp"
#include "coll/collectives.hpp"
#include "mpi/buffered_sends.hpp"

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

// Equal on the processes that can share memory.
int shared_memory_color() {
    return *settings().shm ? device::node_of(device::own_process()) : device::own_process();
}

bool spans_nodes(const Comm& comm) {
    const device::ProcessMap& members = comm.team().members();
    for (int rank = 0; rank < members.size(); ++rank) {
        if (!device::shares_memory_with(members[rank])) return true;
    }
    return false;
}

constexpr const char* resource_key = "mpi_hw_resource_type";
constexpr const char* shared_memory = "mpi_shared_memory";

// A rank that may run in several such parts is in none, and so is one that names an unknown type.
Ref<Comm> split_guided(Comm& comm, int key, const std::string& type) {
    const auto* const resource = std::find_if(std::begin(resource_types), std::end(resource_types),
                                              [&](const ResourceType& each) { return each.name == type; });
    const bool is_part = resource != std::end(resource_types);
    Ref<Comm> node = split(comm, is_part || type == shared_memory ? shared_memory_color() : undefined, key);
    if (!node || !is_part) return node;
    return split(*node, confining_part(resource->part).value_or(undefined), 0);
}

// Splits by the largest resource that gives strict subsets, and names it in `type`.
Ref<Comm> split_unguided(Comm& comm, int key, const char*& type) {
    Ref<Comm> node = split(comm, shared_memory_color(), key);
    type = shared_memory;
    if (!node || spans_nodes(comm)) return node;
    if (node->is_inter()) return {};
    for (const ResourceType& resource : resource_types) {
        // Unconfined ranks get a color too, so that all ranks agree on whether anything was split.
        const std::optional<int> part = confining_part(resource.part);
        Ref<Comm> subset = split(*node, part ? *part + 1 : 0, 0);
        type = resource.name;
        if (subset->size() < node->size()) return part ? subset : Ref<Comm>();
    }
    return {};
}

Ref<Comm> split_by_type(Comm& comm, int type, int key, Info* info) {
    switch (type) {
        case undefined: return split(comm, undefined, key);
        case split_type::shared: return split(comm, shared_memory_color(), key);
        case split_type::hw_guided:
        case split_type::resource_guided:
            return split_guided(comm, key, info ? info->get(resource_key).value_or("") : "");
        case split_type::hw_unguided: {
            const char* resource = nullptr;
            Ref<Comm> subset = split_unguided(comm, key, resource);
            if (subset && info) info->set(resource_key, resource);
            return subset;
        }
        default:
            throw Error(ErrorClass::arg,
                        "split type {} is neither MPI_UNDEFINED nor an MPI_COMM_TYPE_ constant", type);
    }
}

}  // namespace

int checked_member(const Comm& comm, int rank, const char* role) {
    if (rank < 0 || rank >= comm.size())
        throw Error(ErrorClass::rank, "{} {} is not in {}, whose ranks are 0 to {}", role, rank_text(rank),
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
    group = Group::of(comm.team().peers());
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
    comm.attributes().clear(comm);
    buffered::detach(&comm);
}

void comm_disconnect(Comm& comm) {
    comm_free(comm);
    coll::barrier(comm.team());
}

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
