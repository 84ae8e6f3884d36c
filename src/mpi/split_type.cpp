#include "mpi/split_type.hpp"

#include "base/text.hpp"
#include "base/topology.hpp"
#include "device/node.hpp"
#include "mpi/comm_creation.hpp"
#include "mpi/hints.hpp"

namespace methane {
namespace {

constexpr const char* resource_key = "mpi_hw_resource_type";
constexpr const char* process_set_key = "mpi_pset_name";
constexpr const char* shared_memory = "mpi_shared_memory";

bool spans_nodes(const Comm& comm) {
    const device::ProcessMap& members = comm.team().members();
    for (int rank = 0; rank < members.size(); ++rank) {
        if (!device::shares_memory_with(members[rank])) return true;
    }
    return false;
}

// Programs written for other libraries leave out the prefix, and know some parts by older names.
std::string plain_name(std::string_view type) {
    constexpr std::string_view prefix = "hwloc://";
    std::string name = lower_case(type);
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
    if (name == "socket") return "package";
    if (name == "hwthread") return "pu";
    return name == "machine" ? shared_memory : name;
}

// A rank that may run in several such parts is in none, and so is one that names an unknown type.
Ref<Comm> split_guided(Comm& comm, int key, std::string_view type) {
    const std::string name = plain_name(type);
    std::optional<MachinePart> part;
    for (const ResourceType& resource : resource_types) {
        if (plain_name(resource.name) == name) part = resource.part;
    }
    Ref<Comm> node = split(
        comm, part || name == shared_memory ? device::shared_memory_color(comm.team()) : undefined, key);
    if (!node) return node;
    // Even for a whole node, so that ranks that name different types do not wait for each other for ever.
    return split(*node, part ? confining_part(*part).value_or(undefined) : 0, 0);
}

// Splits by the largest resource that gives strict subsets, and names it in `type`.
Ref<Comm> split_unguided(Comm& comm, int key, const char*& type) {
    Ref<Comm> node = split(comm, device::shared_memory_color(comm.team()), key);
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

// Process sets are a session's, so the world model's communicators have none.
int process_set_color(const Comm& comm, std::string_view name) {
    const ProcessSet* set = comm.session() ? find_process_set(name) : nullptr;
    if (!set) return undefined;
    const device::ProcessMap members = set->members();
    if (comm.is_inter()) return members[0];
    int rank = 0;
    while (members.rank_of(comm.team().members()[rank]) == undefined) ++rank;
    return rank;
}

}  // namespace

Ref<Comm> split_by_type(Comm& comm, int type, int key, Info* info) {
    const std::optional<std::string> resource = hint_in(info, resource_key);
    switch (type) {
        case undefined: return split(comm, undefined, key);
        case split_type::shared: return split(comm, device::shared_memory_color(comm.team()), key);
        case split_type::resource_guided:
            if (const std::optional<std::string> set = hint_in(info, process_set_key)) {
                if (resource)
                    throw Error(ErrorClass::info, "the info has both {} and {}; give one of them",
                                resource_key, process_set_key);
                return split(comm, process_set_color(comm, *set), key);
            }
            [[fallthrough]];
        case split_type::hw_guided: return split_guided(comm, key, resource.value_or(""));
        case split_type::hw_unguided: {
            const char* chosen = nullptr;
            Ref<Comm> subset = split_unguided(comm, key, chosen);
            if (subset && info) info->set(resource_key, chosen);
            return subset;
        }
        default:
            throw Error(ErrorClass::arg,
                        "split type {} is neither MPI_UNDEFINED nor an MPI_COMM_TYPE_ constant", type);
    }
}

}  // namespace methane
