#pragma once

#include <span>

#include "base/ref.hpp"
#include "device/process_map.hpp"
#include "mpi/session.hpp"

namespace methane {

enum class Comparison { identical, congruent, similar, unequal };

// Ranks from `first` towards `last`, which is included if a stride lands on it.
struct RankRange {
    int first, last, stride;
};

// An ordered set of processes. It never changes. Operations take O(n log n) time at most.
class Group : public RefCounted {
public:
    // MPI_GROUP_EMPTY, which is also the result of every operation that leaves no member.
    static Group& empty();
    static Ref<Group> of(device::ProcessMap members, Session* session = nullptr);

    // Null in the world model. The result of an operation belongs to its operands' session.
    Session* session() const { return session_.get(); }

    const device::ProcessMap& members() const { return members_; }
    int size() const { return members_.size(); }
    // This process's rank, or `undefined`.
    int rank() const { return members_.rank_of(device::own_process()); }

    bool contains(device::ProcessId process) const { return members_.rank_of(process) != undefined; }

    Ref<Group> united_with(const Group& other) const;
    Ref<Group> intersected_with(const Group& other) const;
    Ref<Group> without(const Group& other) const;

    // These refuse a rank that is outside the group or named twice.
    Ref<Group> including(std::span<const int> ranks) const;
    Ref<Group> excluding(std::span<const int> ranks) const;
    Ref<Group> including(std::span<const RankRange> ranges) const;
    Ref<Group> excluding(std::span<const RankRange> ranges) const;

private:
    Group(device::ProcessMap members, Session* session) : members_(std::move(members)), session_(session) {}

    device::ProcessMap members_;
    Ref<Session> session_;
};

// Identical, similar (the same processes in another order) or unequal.
Comparison compare(const device::ProcessMap& left, const device::ProcessMap& right);

}  // namespace methane
