#pragma once

#include "pmi/client.hpp"

namespace methane::diagnosis {

// Other launchers show all that every rank prints, so a mistake that all ranks make would be shown by each.
// This returns first on the lowest of the failing ranks, whose abort then ends the others before they speak.
void wait_for_turn_to_fail(const pmi::Client& launcher);
// For a rank that has lost a peer. If the peer has died, the launcher ends the job meanwhile, and says why.
void let_cause_come_first(const pmi::Client& launcher);

// Returns at once for the first process on this host that calls it with this name, and after 2 s for the
// others.
void wait_for_turn_on_host(std::string_view name);

}  // namespace methane::diagnosis
