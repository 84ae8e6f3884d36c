// Keeps a network library from changing the process that loads it.
#pragma once

#include <string_view>

#include "base/signals_blocked.hpp"
#include "netmod/support.hpp"

namespace methane::netmod {

// What that netmod's library must find in the environment while its constructors run.
Variables loading_variables(std::string_view netmod);

}  // namespace methane::netmod
