#include "mpi/comm_from_groups.hpp"

#include <functional>
#include <string>

#include "coll/collectives.hpp"
#include "device/other_jobs.hpp"
#include "mpi/comm_creation.hpp"

namespace methane {
namespace {

using device::ProcessId;
using device::ProcessMap;

// The same text in every process.
std::string global_name(ProcessId process) {
    const device::ProcessName name = device::name_of(process);
    return fmt::format("{}.{}", name.job, name.rank);
}

Ref<Comm> meeting_place(const ProcessMap& members, Session* session, std::string_view purpose) {
    Ref<Comm> place = make_ref<Comm>(session);
    place->set_team(meeting_team(members, purpose));
    return place;
}

Ref<Comm> create_for(const Group& group, std::string_view purpose) {
    const Ref<Comm> place = meeting_place(group.members(), group.session(), purpose);
    return create_from_group(*place, group.members(), collective_creation_tag);
}

// Null if all is well.
std::optional<Error> fault_of(const Group& local, const Group* remote, int remote_leader) {
    if (!remote) return Error(ErrorClass::group, "remote_group is not a valid group");
    if (remote_leader < 0 || remote_leader >= remote->size())
        return Error(ErrorClass::rank, "the remote leader is not in remote_group, which has {} members",
                     remote->size());
    if (local.intersected_with(*remote)->size() > 0)
        return Error(ErrorClass::group, "the two groups overlap; they must be disjoint");
    return std::nullopt;
}

}  // namespace

Ref<device::Team> meeting_team(const ProcessMap& members, std::string_view purpose) {
    constexpr std::uint64_t never_minted = std::uint64_t{3} << 62;
    std::string description;
    for (int rank = 0; rank < members.size(); ++rank) description += global_name(members[rank]) + ',';
    description += ';';
    description += purpose;
    device::Context context = device::Context::make(std::hash<std::string>{}(description), 0);
    context.bits |= never_minted;
    return make_ref<device::Team>(context, device::in_one_junction(members));
}

Ref<Comm> create_from_tagged_group(const Group& group, std::string_view tag) {
    return create_for(group, fmt::format("group {}", tag));
}

Ref<Comm> create_from_tagged_groups(const Group& local, int leader, const Group* remote, int remote_leader,
                                    std::string_view tag) {
    const Ref<Comm> own_side = create_for(local, fmt::format("side {}", tag));
    const bool leads = own_side->rank() == leader;
    const std::optional<Error> fault = leads ? fault_of(local, remote, remote_leader) : std::nullopt;
    ErrorClass failure = fault ? fault->error_class() : ErrorClass::success;
    coll::bcast(own_side->team(), bytes_at(&failure, sizeof failure), leader);
    if (fault) throw Error(*fault);
    if (failure != ErrorClass::success)
        throw Error(failure, "local leader {} found remote_group or remote_leader invalid", leader);
    if (!leads) return create_inter(*own_side, leader, {});

    std::vector<ProcessId> leaders = {device::own_process(), remote->members()[remote_leader]};
    if (global_name(leaders[1]) < global_name(leaders[0])) std::swap(leaders[0], leaders[1]);
    const Ref<Comm> bridge =
        meeting_place(ProcessMap(std::move(leaders)), nullptr, fmt::format("bridge {}", tag));
    return create_inter(*own_side, leader, {bridge.get(), 1 - bridge->rank(), 0});
}

}  // namespace methane
