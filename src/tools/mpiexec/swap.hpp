#pragma once

#include "tools/mpiexec/command_line.hpp"

namespace methane::mpiexec {

// Makes the job's programs load this installation's MPI libraries, unless METHANE_SWAP is off. It adds the
// auditor of src/tools/swap to mpiexec's own environment, so spawned ranks and another launcher's get it too.
void arrange_swap(CommandLine& command_line);

}  // namespace methane::mpiexec
