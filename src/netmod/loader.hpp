#pragma once

#include <string>
#include <vector>

#include "netmod/netmod.hpp"

namespace methane::netmod {

// The netmods of this build. The first is the default.
std::vector<std::string> built();

// Throws if METHANE_NETMOD names one that is neither built nor in METHANE_NETMOD_PATH. Loads nothing.
void check_choice();

// Loads the netmod that METHANE_NETMOD names, on the first call. It is not yet initialised.
const Netmod& chosen();

// A netmod's own table. A plug-in is never unloaded, as its library may have patched functions of libc.
const Netmod& load(const std::string& name);

// Throws if the table is for another version of the interface, or lacks an entry that it must have.
void check_table(const Netmod& table);

}  // namespace methane::netmod
