#pragma once

#include <string>
#include <vector>

#include "base/constants.hpp"
#include "mpi/info.hpp"

namespace methane {

// "MPI_THREAD_SINGLE"
std::string_view name_of(ThreadLevel level);

// Sets the keys of MPI_INFO_ENV, with values cut to `longest_value`. An empty `command_line` stands for the
// process's own. The result is the same before, while and after MPI runs.
void describe_start(Info& info, std::vector<std::string> command_line, std::size_t longest_value);

// Adds the keys that are known only once MPI runs.
void describe_job(Info& info);

}  // namespace methane
