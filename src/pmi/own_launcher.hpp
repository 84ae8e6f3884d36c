// A program that was started alone has nobody to spawn for it, so on first need it starts an mpiexec.
#pragma once

#include <string_view>

#include "pmi/client.hpp"

namespace methane::pmi {

// That mpiexec gets this option alone, and its end of a PMI socket as this descriptor.
inline constexpr std::string_view serve_parent_option = "--serve-parent";
inline constexpr int parent_socket = 3;

// The client whose spawn() works.
Client& spawning_client();
// Tells the mpiexec, if there is one, that this process ends in good order. It stays for the spawned jobs.
void leave_own_launcher();

}  // namespace methane::pmi
