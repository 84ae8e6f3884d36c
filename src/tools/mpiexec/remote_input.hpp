// Standard input for a rank 0 that Hydra starts. Hydra ends the job if it has more input than fits in the
// rank's pipe. So only the start goes through it, followed by the address at which mpiexec offers the rest.
//
// Each side copies in a thread of its own, and must have SIGPIPE blocked.
#pragma once

#include <functional>
#include <string>

#include "base/descriptor.hpp"

namespace methane::mpiexec {

// Is given a sentence, on the copying thread. It must end the job, as the input is incomplete.
using InputFailure = std::function<void(const std::string&)>;

// In mpiexec: from its standard input.
void send_input(Descriptor to_hydra, InputFailure fail);
// In the rank's parent: from what Hydra has made its standard input.
void receive_input(Descriptor to_rank, InputFailure fail);

}  // namespace methane::mpiexec
