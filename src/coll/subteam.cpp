#include "coll/subteam.hpp"

#include <bit>

#include "coll/selection/selector.hpp"

namespace methane::coll {

Subteam::Subteam(int rank, Placement placement, Machine machine, int remote_size)
    : rank_(rank),
      remote_size_(remote_size),
      placement_(std::move(placement)),
      team_ranks_(0, remote_size > 0 ? remote_size : size()),
      machine_(machine) {
    // The groups of an inter-communicator agree on nothing else.
    facts_ = remote_size > 0 ? Fact::inter : facts_of(placement_, machine);
}

Subteam::~Subteam() = default;

Fact Subteam::facts_of(const Placement& placement, Machine machine) {
    const bool one_node = placement.nodes() == 1;
    const bool shared_memory = one_node && machine.node_shares_memory;
    return placement.facts() | only_if(std::has_single_bit(unsigned(placement.ranks())), Fact::power_of_two) |
           only_if(placement.ranks() % 2 == 0, Fact::even_size) |
           only_if(shared_memory, Fact::shared_memory) |
           only_if(one_node && machine.node_is_crowded, Fact::crowded) |
           only_if(!shared_memory && placement.ranks() > 1 && machine.has_network, Fact::network);
}

std::unique_ptr<Subteam> Subteam::make_part(int rank, Placement placement, std::vector<int> ranks) const {
    auto part = std::make_unique<Subteam>(rank, std::move(placement), machine_);
    for (int& member : ranks) member = team_rank(member);
    if (!ranks.empty()) part->team_ranks_ = device::ProcessMap(std::move(ranks));
    part->lane_ = lane_;
    part->policy_ = policy_;
    part->hints_hash_ = policy_ ? policy_->hints_hash() : 0;
    return part;
}

Subteam& Subteam::local() {
    if (remote_size_ == 0) return *this;
    Guard guard(lock_);
    if (!local_) {
        local_ = make_part(rank_, placement_, {});
        local_->lane_ = device::Lane::local_collective;
    }
    return *local_;
}

Subteam& Subteam::node() {
    Guard guard(lock_);
    if (!node_) {
        const int node = placement_.node_of(rank_);
        std::vector<int> ranks(placement_.size_of(node));
        for (int index = 0; int& rank : ranks) rank = placement_.member(node, index++);
        node_ =
            make_part(placement_.index_in_node(rank_), Placement::one_node(placement_.size_of(node)), ranks);
    }
    return *node_;
}

Subteam& Subteam::across() {
    Guard guard(lock_);
    if (!across_) {
        const int index = placement_.index_in_node(rank_);
        std::vector<int> ranks(placement_.nodes());
        for (int node = 0; int& rank : ranks) rank = placement_.member(node++, index);
        across_ =
            make_part(placement_.node_of(rank_), Placement::one_rank_per_node(placement_.nodes()), ranks);
    }
    return *across_;
}

std::unique_ptr<Subteam> Subteam::twin() const {
    auto twin = std::make_unique<Subteam>(rank_, placement_, machine_, remote_size_);
    twin->policy_ = policy_;
    twin->hints_hash_ = hints_hash_;
    return twin;
}

const Policy& Subteam::policy() const { return policy_ ? *policy_ : Policy::of_process(); }

void Subteam::set_policy(std::shared_ptr<const Policy> policy) {
    Guard guard(lock_);
    selector_.reset();
    memos_ = {};
    states[static_cast<int>(StateSlot::shared_memory)].reset();  // its sizes are settings
    policy_ = std::move(policy);
    hints_hash_ = remote_size_ > 0 || !policy_ ? 0 : policy_->hints_hash();
    for (Subteam* part : {local_.get(), node_.get(), across_.get()}) {
        if (part) part->set_policy(policy_);
    }
}

const Choice& Subteam::choose_anew(Shape shape, bool is_stage, const Choice* wanted) {
    if (!selector_) {
        const Shape ranks{.facts = facts_, .ranks = size(), .nodes = placement_.nodes()};
        selector_ = std::make_unique<Selector>(policy(), ranks, rank_ == 0 && team_rank(0) == 0);
    }
    const Choice& choice = selector_->choose(shape, is_stage, wanted);
    if (!wanted) memos_[static_cast<int>(shape.collective)] = {shape.bytes, shape.facts, is_stage, &choice};
    return choice;
}

}  // namespace methane::coll
