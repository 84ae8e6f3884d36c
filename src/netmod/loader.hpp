#pragma once

#include <string>
#include <vector>

#include "netmod/netmod.hpp"

namespace methane::netmod {

// The netmods of this build. The first is the default.
std::vector<std::string> built();

// Throws if METHANE_NETMOD names one that is not built. Loads nothing.
void check_choice();

// Loads the netmod that METHANE_NETMOD names, on the first call. It is not yet initialised.
const Netmod& chosen();

}  // namespace methane::netmod
