#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "coll/shape.hpp"
#include "device/team.hpp"

namespace methane::coll {

// Which ranks share a node. Nodes are numbered in the order of their lowest ranks, which lead them.
// One node, and one rank per node, take O(1) memory.
class Placement {
public:
    // `labels` has a number for each rank, equal for the ranks of one node.
    explicit Placement(std::span<const int> labels);
    static Placement one_node(int ranks) { return {ranks, 1}; }
    static Placement one_rank_per_node(int ranks) { return {ranks, ranks}; }

    int ranks() const { return ranks_; }
    int nodes() const { return nodes_; }
    Fact facts() const { return facts_; }

    int node_of(int rank) const { return tables_ ? tables_->node_of[rank] : nodes_ == 1 ? 0 : rank; }
    // A rank's position when ranks are sorted by node, and the reverse.
    int position_of(int rank) const { return tables_ ? tables_->position_of[rank] : rank; }
    int rank_at(int position) const { return tables_ ? tables_->rank_at[position] : position; }
    // The position of a node's leader; ranks() for nodes().
    int start_of(int node) const { return tables_ ? tables_->start_of[node] : node * (ranks_ / nodes_); }

    int size_of(int node) const { return start_of(node + 1) - start_of(node); }
    int member(int node, int index) const { return rank_at(start_of(node) + index); }
    int leader_of(int node) const { return member(node, 0); }
    int index_in_node(int rank) const { return position_of(rank) - start_of(node_of(rank)); }

private:
    struct Tables {
        std::vector<int> node_of, position_of, rank_at, start_of;
    };
    Placement(int ranks, int nodes) : ranks_(ranks), nodes_(nodes) {}

    int ranks_, nodes_;
    Fact facts_ = Fact::equal_nodes | Fact::consecutive_nodes;
    std::shared_ptr<const Tables> tables_;
};

struct Choice;
class Policy;
class Selector;

// What a module keeps from call to call, such as a node's shared slots.
struct ModuleState {
    virtual ~ModuleState() = default;
};
enum class StateSlot { shared_memory, netmod };
using ModuleStates = std::array<std::unique_ptr<ModuleState>, 2>;

// Some or all ranks of a team, as one of them sees them. Its messages use the team's context and ranks.
class Subteam {
public:
    // What the ranks run on. The simulator leaves it all false.
    struct Machine {
        bool node_shares_memory = false;
        bool node_is_crowded = false;
        bool has_network = false;
    };

    // A whole team. For an inter-communicator, `rank` and `placement` are the local group's.
    Subteam(int rank, Placement placement, Machine machine, int remote_size = 0);
    ~Subteam();

    static Fact facts_of(const Placement& placement, Machine machine);

    int rank() const { return rank_; }
    int size() const { return placement_.ranks(); }
    int remote_size() const { return remote_size_; }
    const Placement& placement() const { return placement_; }
    Fact facts() const { return facts_; }
    device::Lane lane() const { return lane_; }
    int team_rank(int rank) const { return team_ranks_[rank]; }

    // Made on first use, without communication.
    Subteam& local();   // of an inter-communicator
    Subteam& node();    // the ranks of this node
    Subteam& across();  // the rank with this one's index on each node; needs equal nodes unless it leads

    // The row for a call, or for a stage of one. `wanted` goes first if it applies.
    const Choice& choose(const Shape& shape, bool is_stage, const Choice* wanted = nullptr);
    // For the calls that follow. Null stands for the process's settings.
    void set_policy(std::shared_ptr<const Policy> policy);
    const Policy& policy() const;
    // Of the info keys in force. Zero if there are none, and between two groups, which may each have their
    // own.
    std::uint16_t hints_hash() const { return hints_hash_; }
    // The same whole team and policy, with states and parts of its own.
    std::unique_ptr<Subteam> twin() const;

    ModuleStates states;

private:
    // The last answer for one collective, which is nearly always the next one too.
    struct Memo {
        Count bytes = -1, elements = 0;
        Fact facts = Fact::none;
        bool is_stage = false;
        const Choice* choice = nullptr;
    };

    const Choice& choose_anew(const Shape& shape, bool is_stage, const Choice* wanted);
    std::unique_ptr<Subteam> make_part(int rank, Placement placement, std::vector<int> ranks) const;

    int rank_, remote_size_;
    Fact facts_;
    device::Lane lane_ = device::Lane::collective;
    std::uint16_t hints_hash_ = 0;
    SpinLock lock_;  // the helper thread runs stages while the application starts other calls
    Placement placement_;
    device::ProcessMap team_ranks_;
    Machine machine_;
    std::array<Memo, collective_count> memos_;
    std::shared_ptr<const Policy> policy_;
    std::unique_ptr<Selector> selector_;
    std::unique_ptr<Subteam> local_, node_, across_;
};

inline const Choice& Subteam::choose(const Shape& shape, bool is_stage, const Choice* wanted) {
    Guard guard(lock_);
    const Memo& memo = memos_[static_cast<int>(shape.collective)];
    if (!wanted && memo.bytes == shape.bytes && memo.elements == shape.elements &&
        memo.facts == shape.facts && memo.is_stage == is_stage) [[likely]]
        return *memo.choice;
    return choose_anew(shape, is_stage, wanted);
}

}  // namespace methane::coll
