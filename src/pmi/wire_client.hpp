#pragma once

#include <memory>

#include "base/descriptor.hpp"
#include "pmi/client.hpp"

namespace methane::pmi {

// Greets a launcher that speaks PMI-1 on `socket`: Methane's mpiexec, Hydra, or Slurm's pmi2 plug-in.
std::unique_ptr<Client> connect_to_launcher(Descriptor socket, int rank, int size);

// The process that made this pair of Unix sockets, or 0 if it is outside our PID namespace.
// Nothing for any other descriptor.
std::optional<int> creator_of(int socket);

}  // namespace methane::pmi
