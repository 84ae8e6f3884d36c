#include "mpi/group.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"

namespace methane {
namespace {

using device::ProcessId;
using device::ProcessMap;

void require_rank(Count rank, int size) {
    if (rank < 0 || rank >= size)
        throw Error(ErrorClass::rank, "rank {} is not in the group, which has {} members", rank, size);
}

// Returns the ranks in rising order.
std::vector<int> require_distinct_ranks(std::span<const int> ranks, int size) {
    for (const int rank : ranks) require_rank(rank, size);
    std::vector<int> sorted(ranks.begin(), ranks.end());
    std::sort(sorted.begin(), sorted.end());
    const auto repeat = std::adjacent_find(sorted.begin(), sorted.end());
    if (repeat != sorted.end()) throw Error(ErrorClass::rank, "rank {} is named twice", *repeat);
    return sorted;
}

std::vector<int> expand(std::span<const RankRange> ranges, int size) {
    std::vector<int> ranks;
    for (const auto [first, last, stride] : ranges) {
        const Count distance = Count{last} - first;
        if (stride == 0 || distance * stride < 0)
            throw Error(ErrorClass::arg, "stride {} does not lead from rank {} to rank {}", stride, first,
                        last);
        const Count steps = distance / stride;
        require_rank(first, size);
        require_rank(first + steps * stride, size);
        for (int step = 0; step <= steps; ++step) ranks.push_back(first + step * stride);
        if (std::ssize(ranks) > size) break;  // some rank repeats, which the caller reports
    }
    return ranks;
}

template <typename Predicate>
void append_members_if(const ProcessMap& members, std::vector<ProcessId>& chosen, Predicate wanted) {
    for (int rank = 0; rank < members.size(); ++rank) {
        if (wanted(members[rank])) chosen.push_back(members[rank]);
    }
}

}  // namespace

Group& Group::empty() {
    static Group& group = permanent(new Group({}, nullptr));
    return group;
}

Ref<Group> Group::of(ProcessMap members, Session* session) {
    return members.size() == 0 ? &empty() : new Group(std::move(members), session);
}

Ref<Group> Group::united_with(const Group& other) const {
    std::vector<ProcessId> chosen;
    append_members_if(members_, chosen, [](ProcessId) { return true; });
    append_members_if(other.members_, chosen, [&](ProcessId process) { return !contains(process); });
    return of(ProcessMap(std::move(chosen)), session_ ? session() : other.session());
}

Ref<Group> Group::intersected_with(const Group& other) const {
    std::vector<ProcessId> chosen;
    append_members_if(members_, chosen, [&](ProcessId process) { return other.contains(process); });
    return of(ProcessMap(std::move(chosen)), session());
}

Ref<Group> Group::without(const Group& other) const {
    std::vector<ProcessId> chosen;
    append_members_if(members_, chosen, [&](ProcessId process) { return !other.contains(process); });
    return of(ProcessMap(std::move(chosen)), session());
}

Ref<Group> Group::including(std::span<const int> ranks) const {
    require_distinct_ranks(ranks, size());
    std::vector<ProcessId> chosen;
    chosen.reserve(ranks.size());
    for (const int rank : ranks) chosen.push_back(members_[rank]);
    return of(ProcessMap(std::move(chosen)), session());
}

Ref<Group> Group::excluding(std::span<const int> ranks) const {
    const std::vector<int> excluded = require_distinct_ranks(ranks, size());
    std::vector<ProcessId> chosen;
    for (int rank = 0; rank < size(); ++rank) {
        if (!std::binary_search(excluded.begin(), excluded.end(), rank)) chosen.push_back(members_[rank]);
    }
    return of(ProcessMap(std::move(chosen)), session());
}

Ref<Group> Group::including(std::span<const RankRange> ranges) const {
    return including(expand(ranges, size()));
}

Ref<Group> Group::excluding(std::span<const RankRange> ranges) const {
    return excluding(expand(ranges, size()));
}

Comparison compare(const ProcessMap& left, const ProcessMap& right) {
    if (left == right) return Comparison::identical;
    if (left.size() != right.size()) return Comparison::unequal;
    Comparison result = Comparison::identical;  // a process of another job may have several ids
    for (int rank = 0; rank < left.size(); ++rank) {
        const int rank_on_right = right.rank_of(left[rank]);
        if (rank_on_right == undefined) return Comparison::unequal;
        if (rank_on_right != rank) result = Comparison::similar;
    }
    return result;
}

}  // namespace methane
