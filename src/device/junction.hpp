// What one meeting of several jobs leaves in each of its processes.
//
// Every meeting makes a new junction, with new process ids, rings and endpoints, even between processes that
// have met before. So each process can drop a junction by itself once its last team has gone, and no two
// have to agree on when that is. Processes of one job keep to their job's own links.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/context.hpp"
#include "device/process.hpp"
#include "shm/machine.hpp"

namespace methane::device {

// What a process tells the others when they meet.
struct Card {
    std::uint64_t job;
    std::uint64_t host;   // equal where loopback and Unix sockets reach
    std::uint64_t realm;  // equal for the processes of different jobs that may share memory
    std::uint64_t collective_settings;
    std::uint64_t junction_id;  // the first card's is used, and so is its context
    Context context;
    int rank, node;  // in its job
    int vcis;
    int machine_ranks;  // how many ranks its job has on its machine
    std::uint32_t uses_shm, is_crowded;

    ProcessName name() const { return {job, rank}; }
};

class Junction {
public:
    // Member i is the process of cards[i], and has the id `first + i` unless it is of this job.
    Junction(std::vector<Card> cards, int own_member, ProcessId first);

    std::uint64_t id() const { return cards_.front().junction_id; }
    int size() const { return static_cast<int>(cards_.size()); }
    int own_member() const { return own_member_; }
    ProcessId first() const { return first_; }
    bool gave_id(ProcessId process) const { return process >= first_ && process - first_ < size(); }
    bool is_of_own_job(int member) const { return cards_[member].job == cards_[own_member_].job; }
    ProcessId process_at(int member) const {
        return is_of_own_job(member) ? cards_[member].rank : first_ + member;
    }
    // `undefined` if it is no member.
    int member_named(ProcessName name) const;
    bool is_one_host() const;
    bool needs_network() const { return static_cast<int>(neighbors_.size()) < size(); }

    // These take an id that this junction gave.
    const Card& card_of(ProcessId process) const { return cards_[process - first_]; }
    int node_of(ProcessId process) const;
    bool shares_memory_with(ProcessId process) const;
    int seat_of(ProcessId process) const;

    // The members that share memory with this one, and itself. Their places here are their seats in
    // machine().
    const std::vector<int>& neighbors() const { return neighbors_; }
    // Collective over the neighbours. `file` is new, and the same for all.
    void join_machine(Descriptor file, const shm::Doorbell& job_doorbell);
    shm::Machine& machine() { return *machine_; }
    shm::KernelCopier& kernel_copier(int seat) { return kernel_copiers_[seat]; }
    // The same on all neighbours.
    bool is_crowded() const { return is_crowded_; }
    int cores() const { return machine_->usable_cores(); }
    int strangers_on_host() const;

    std::vector<std::vector<std::string>> network_addresses;  // by member and VCI; empty without a network
    std::atomic<bool> is_pinned{false};                       // by a receive that has outlived its team
    std::atomic<bool> is_leaving{false};

private:
    void assign_nodes();

    std::vector<Card> cards_;
    int own_member_;
    ProcessId first_;
    std::map<ProcessName, int> members_by_name_;
    std::vector<int> node_leaders_;  // by member: the first member of its node
    std::vector<int> node_labels_;   // by leading member
    std::vector<int> neighbors_;
    std::unique_ptr<shm::Machine> machine_;
    std::vector<shm::KernelCopier> kernel_copiers_;
    bool is_crowded_ = false;
};

}  // namespace methane::device
