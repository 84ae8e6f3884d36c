// The table's entries for the network's own collectives, on UCC. Built with --with-ucc.
#pragma once

#include "netmod/collectives.hpp"

namespace methane::netmod::ucx {

Communicator* open_communicator(Worker& worker, const CommunicatorSetup& setup, Completion& ready);
void close_communicator(Communicator& communicator);
bool can_reduce(const Reduction& reduction);
Posted start_collective(Communicator& communicator, const Collective& collective, Completion& completion);

}  // namespace methane::netmod::ucx
