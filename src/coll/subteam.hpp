#pragma once

#include <array>
#include <memory>
#include <vector>

#include "coll/placement.hpp"
#include "device/team.hpp"

namespace methane::coll {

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
    // Of the info keys in force. Zero without any, and between two groups, which may each have their own.
    std::uint16_t hints_hash() const { return hints_hash_; }
    // The same whole team and policy, with states and parts of its own.
    std::unique_ptr<Subteam> twin() const;

    ModuleStates states;

private:
    // The last answer for one collective, which is nearly always the next one too.
    struct Memo {
        Count bytes = -1;
        Fact facts = Fact::none;
        bool is_stage = false;
        const Choice* choice = nullptr;
    };

    // By value, so that a caller that finds its memo need not store the shape.
    const Choice& choose_anew(Shape shape, bool is_stage, const Choice* wanted);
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

[[gnu::always_inline]] inline const Choice& Subteam::choose(const Shape& shape, bool is_stage,
                                                            const Choice* wanted) {
    Guard guard(lock_);
    const Memo& memo = memos_[static_cast<int>(shape.collective)];
    if (!wanted && memo.bytes == shape.bytes && memo.facts == shape.facts && memo.is_stage == is_stage)
        [[likely]]
        return *memo.choice;
    return choose_anew(shape, is_stage, wanted);
}

}  // namespace methane::coll
