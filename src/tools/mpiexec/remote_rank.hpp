// What Hydra or srun starts for each rank of a job that mpiexec has handed over: mpiexec again, as the rank's
// parent. Programs, arguments, variables and binding then mean the same under every launcher, and a rank that
// dies is named.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/mpiexec/command_line.hpp"

namespace methane::mpiexec {

inline constexpr std::string_view remote_rank_option = "--as-rank";

// The command for every rank. Its words hold nothing that a launcher would split or unquote.
// `relays_input`: mpiexec calls send_input().
std::vector<std::string> remote_rank_command(const CommandLine& job, const std::vector<Host>& turns,
                                             bool relays_input);

// `words` follow the option in that command. Returns the exit status.
int run_remote_rank(std::span<const std::string_view> words);

}  // namespace methane::mpiexec
