#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/process.hpp"
#include "pmi/client.hpp"
#include "shm/handover.hpp"
#include "shm/machine.hpp"

namespace methane::pmi {
class Watch;
}

namespace methane::device {

// Where the job's processes are, and how to reach them. What it keeps grows with this machine's ranks alone:
// network addresses stay with the launcher until they are needed.
class Directory {
public:
    explicit Directory(pmi::Client& launcher);
    ~Directory();

    // Start-up has two steps, and a fence between them at which all ranks meet.
    void prepare_machine();
    void join_machine(int vcis);
    // From here on, the other ranks do not take this one's end for a loss.
    void stop_watching();
    // Before that fence.
    void publish_network_addresses(const std::vector<std::string>& by_vci);

    // For a checkpoint; both are collective. The second takes the place of join_machine().
    void leave_machine();
    void rejoin_machine();

    int rank() const { return rank_; }
    int size() const { return size_; }
    int node_of(ProcessId process) const;
    bool shares_memory_with(ProcessId process) const;
    bool needs_network() const;
    bool is_one_machine() const { return machine_ranks() == size_; }
    int machine_ranks() const { return static_cast<int>(machine_ranks_.size()); }
    bool is_crowded() const { return is_crowded_; }

    // For the processes that share memory with this one.
    shm::Machine& machine() { return *machine_; }
    int member_of(ProcessId process) const;
    ProcessId process_of(int member) const { return uses_shm_ ? machine_ranks_[member] : rank_; }
    shm::KernelCopier& kernel_copier(int member) { return kernel_copiers_[member]; }

    int vci_count(ProcessId process);
    std::string network_address(ProcessId process, int vci);

private:
    // Starts the watch, and gives every rank of the machine the `file` of its first.
    Descriptor meet_neighbours(Descriptor file);
    int member_count() const { return uses_shm_ ? machine_ranks() : 1; }

    pmi::Client& launcher_;
    int rank_, size_;
    bool uses_shm_;
    pmi::Placement placement_;
    std::vector<ProcessId> machine_ranks_;
    bool is_crowded_ = false;
    std::unique_ptr<pmi::Watch> watch_;
    std::optional<shm::Handover> handover_;
    std::unique_ptr<shm::Machine> machine_;
    std::vector<shm::KernelCopier> kernel_copiers_;
};

}  // namespace methane::device
