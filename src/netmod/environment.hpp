// Keeps a network library from changing the process that loads it.
#pragma once

#include <string_view>

#include "base/signals_blocked.hpp"
#include "netmod/support.hpp"

namespace methane::netmod {

// What that netmod's library must find in the environment while its constructors run.
Variables loading_variables(std::string_view netmod);

// Open MPI's launcher puts its own folder first in LD_LIBRARY_PATH, but only on the other hosts. If that
// holds another UCX or libfabric, ranks would speak different protocols and wait for ever. This loads the one
// that the process would have got without that folder.
void bypass_launchers_libraries(std::string_view netmod);

}  // namespace methane::netmod
