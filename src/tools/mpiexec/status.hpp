// What each rank is doing, for SIGURG, SIGQUIT and -timeout. A survey blocks, for up to 20 s on several
// hosts.
#pragma once

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "diagnosis/snapshot.hpp"
#include "tools/mpiexec/command_line.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {

// Ignored by default, so it is safe to send to a whole process group, and at any time.
inline constexpr int status_signal = SIGURG;
inline constexpr int exit_status_after_timeout = 124;  // as of timeout(1)

// "mpiexec --survey LAUNCH" prints the snapshots of its host's ranks, a line each.
inline constexpr std::string_view survey_option = "--survey";
int print_survey(std::string_view launch);

// Has every rank listen under a name that no other launch uses, and notes it in `command_line`.
void mark_ranks(CommandLine& command_line);

std::vector<std::string> survey_command(const std::string& launch);
// Runs a launcher that runs survey_command() on each host. A host that does not answer in time is left out.
std::vector<diagnosis::Snapshot> survey_hosts(const std::vector<std::string>& command);

std::vector<diagnosis::Snapshot> absent_ranks(int job_size);
// `own` has what mpiexec itself knows of each rank that it started. It stands in for those not `found`.
std::string status_report(std::vector<diagnosis::Snapshot> found, std::vector<diagnosis::Snapshot> own);

// When a job that starts now runs out of time.
std::optional<Clock::time_point> deadline_of(const CommandLine& command_line);
std::string timeout_sentence(const CommandLine& command_line);

}  // namespace methane::mpiexec
