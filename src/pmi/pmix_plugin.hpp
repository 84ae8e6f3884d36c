// The PMIx client is a plug-in, so that jobs under other launchers never load libpmix.
#pragma once

#include <memory>
#include <string_view>

#include "pmi/client.hpp"

namespace methane::pmi {

// What the plug-in needs of the library that loads it.
struct PmixSetup {
    int launcher_pid;
    void (*log)(int rank, std::string_view sentence);
};

// The plug-in's one export. It throws if the launcher does not answer.
using ConnectByPmix = Client*(const PmixSetup& setup);
inline constexpr const char* pmix_entry = "methane_connect_by_pmix";

// Loads the plug-in and greets the launcher: Open MPI's mpiexec, or Slurm's pmix plug-in.
std::unique_ptr<Client> connect_by_pmix(int launcher_pid);

}  // namespace methane::pmi
