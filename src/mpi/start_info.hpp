#pragma once

#include <string>
#include <vector>

#include "mpi/info.hpp"

namespace methane {

// Sets the keys of MPI_INFO_ENV, with values cut to `longest_value`. An empty `command_line` stands for the
// process's own. What only the launcher knows is there only while MPI runs.
void describe_start(Info& info, std::vector<std::string> command_line, std::size_t longest_value);

}  // namespace methane
