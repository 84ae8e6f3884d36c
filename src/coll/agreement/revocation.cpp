#include "coll/agreement/revocation.hpp"

#include "coll/agreement/auditor.hpp"
#include "device/progress.hpp"

namespace methane::coll {

void Revocation::revoke(const Mismatch& cause) {
    const Guard guard(lock_);
    if (!cause_) cause_ = std::make_unique<Mismatch>(cause);
    is_revoked_.store(true, std::memory_order_release);
}

bool Revocation::withdraw() {
    if (!has_told_others_.exchange(true)) Auditor::spread(team, *cause_);
    const bool is_quiet = device::withdraw(team, device::Lane::collective);
    return device::withdraw(team, device::Lane::local_collective) && is_quiet;
}

Error Revocation::error() {
    withdraw();
    Auditor::note_report();
    has_told_program_ = true;
    return cause_->error(team.context());
}

void Revocation::abandon_call() {
    device::wait_until(&team.vci(), [&] { return withdraw(); });
    device::wake_sleepers();
    throw error();
}

}  // namespace methane::coll
