#include "device/junction.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/topology.hpp"

namespace methane::device {

Junction::Junction(std::vector<Card> cards, int own_member, ProcessId first)
    : cards_(std::move(cards)), own_member_(own_member), first_(first) {
    for (int member = 0; member < size(); ++member) members_by_name_[cards_[member].name()] = member;
    assign_nodes();
    for (int member = 0; member < size(); ++member) {
        const bool is_on_own_node = node_leaders_[member] == node_leaders_[own_member_];
        if (member == own_member_ || (is_on_own_node && cards_[own_member_].uses_shm))
            neighbors_.push_back(member);
    }
}

// A job's nodes stay apart even where they are one machine, as under METHANE_NODES. So the first node that
// each job has in a realm becomes one node here, then the second, and so on.
void Junction::assign_nodes() {
    using Key = std::pair<std::uint64_t, std::uint64_t>;
    std::map<Key, int> leader_by_job_node, leader_by_turn, nodes_by_job_and_realm;
    node_labels_.resize(size());
    for (int member = 0; member < size(); ++member) {
        const Card& card = cards_[member];
        const auto [entry, is_new] = leader_by_job_node.try_emplace({card.job, card.node});
        if (is_new) {
            const int turn = nodes_by_job_and_realm[{card.job, card.realm}]++;
            entry->second = leader_by_turn.try_emplace({card.realm, turn}, member).first->second;
        }
        const int leader = node_leaders_.emplace_back(entry->second);
        if (leader == member) node_labels_[leader] = -(first_ + leader);  // this job's nodes count from 0
        if (is_of_own_job(member)) node_labels_[leader] = card.node;
    }
}

int Junction::member_named(ProcessName name) const {
    const auto entry = members_by_name_.find(name);
    return entry == members_by_name_.end() ? undefined : entry->second;
}

bool Junction::is_one_host() const {
    return std::all_of(cards_.begin(), cards_.end(),
                       [&](const Card& card) { return card.host == cards_.front().host; });
}

int Junction::node_of(ProcessId process) const { return node_labels_[node_leaders_[process - first_]]; }

bool Junction::shares_memory_with(ProcessId process) const {
    return std::binary_search(neighbors_.begin(), neighbors_.end(), process - first_);
}

int Junction::seat_of(ProcessId process) const {
    return static_cast<int>(std::lower_bound(neighbors_.begin(), neighbors_.end(), process - first_) -
                            neighbors_.begin());
}

int Junction::strangers_on_host() const {
    const Card& own = cards_[own_member_];
    return static_cast<int>(std::count_if(cards_.begin(), cards_.end(), [&](const Card& card) {
        return card.host == own.host && card.job != own.job;
    }));
}

void Junction::join_machine(Descriptor file, const shm::Doorbell& job_doorbell) {
    const Card& own = cards_[own_member_];
    const shm::Machine::Entry entry{own.vcis, allowed_cpus(), cpu_quota(), &job_doorbell};
    const auto seats = static_cast<int>(neighbors_.size());
    machine_ = std::make_unique<shm::Machine>(std::move(file), seats, seat_of(first_ + own_member_), entry);
    kernel_copiers_ = std::vector<shm::KernelCopier>(seats);

    std::map<std::uint64_t, int> ranks_by_job;
    int ranks = 0;
    for (const int member : neighbors_) {
        const Card& card = cards_[member];
        if (ranks_by_job.try_emplace(card.job, card.machine_ranks).second) ranks += card.machine_ranks;
        is_crowded_ |= card.is_crowded != 0;
    }
    is_crowded_ |= ranks_by_job.size() > 1 && ranks > cores();
}

}  // namespace methane::device
