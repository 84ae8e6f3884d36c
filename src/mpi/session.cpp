#include "mpi/session.hpp"

#include "base/text.hpp"

namespace methane {
namespace {

using device::ProcessMap;
using device::whole_job;

ProcessMap this_process() { return {device::own_process(), 1}; }

ProcessMap memory_sharers() {
    const ProcessMap job = whole_job();
    std::vector<device::ProcessId> sharers;
    for (int rank = 0; rank < job.size(); ++rank) {
        if (device::shares_memory_with(job[rank])) sharers.push_back(job[rank]);
    }
    return ProcessMap(std::move(sharers));
}

constexpr ProcessSet all_sets[] = {
    {"mpi://WORLD", whole_job}, {"mpi://SELF", this_process}, {"mpix://SHARED", memory_sharers}};

}  // namespace

std::span<const ProcessSet> process_sets() { return all_sets; }

const ProcessSet* find_process_set(std::string_view name) {
    for (const ProcessSet& set : all_sets) {
        if (lower_case(set.name) == lower_case(name)) return &set;
    }
    return nullptr;
}

}  // namespace methane
