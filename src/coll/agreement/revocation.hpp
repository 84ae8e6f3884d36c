#pragma once

#include <atomic>
#include <memory>

#include "base/concurrency.hpp"
#include "coll/agreement/mismatch.hpp"
#include "device/team.hpp"

namespace methane::coll {

// After a mismatch that leaves the ranks out of step, the team is revoked: its calls under way end, and they
// and all later ones fail with that mismatch, on every rank.
class Revocation {
public:
    explicit Revocation(device::Team& its_team) : team(its_team) {}

    // It may run under a VCI's lock. The first cause counts.
    void revoke(const Mismatch& cause);
    bool is_revoked() const { return is_revoked_.load(std::memory_order_acquire); }
    const std::atomic<bool>& flag() const { return is_revoked_; }

    // The rest is for a revoked team. This tells the other ranks, and returns whether all its messages have
    // ended.
    bool withdraw();
    Error error();
    bool has_told_program() const { return has_told_program_; }
    // Waits until a call's memory can go, and throws.
    [[noreturn]] void abandon_call();

    device::Team& team;

private:
    std::atomic<bool> is_revoked_{false}, has_told_others_{false}, has_told_program_{false};
    SpinLock lock_;  // for setting the cause
    std::unique_ptr<Mismatch> cause_;
};

}  // namespace methane::coll
