// A job on several hosts. mpiexec has no remote launcher: it hands the job to Slurm's srun inside an
// allocation, and to MPICH's Hydra elsewhere.
#pragma once

#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "tools/mpiexec/command_line.hpp"

namespace methane::mpiexec {

class Cluster {
public:
    // Reads the host file, and settles the number of ranks and where they go.
    explicit Cluster(CommandLine command_line);

    // Returns mpiexec's exit status.
    int run();

    // Runs `command` once on each of the job's hosts, beside the job.
    std::vector<std::string> command_for_each_host(const std::vector<std::string>& command);

private:
    void show_status();
    std::vector<std::string> command_for_ranks();
    // The launcher and its options, for these turns (see deal_ranks). With none, it chooses the hosts itself.
    std::vector<std::string> hydra(const std::vector<Host>& turns, int ranks, int ranks_per_host);
    std::vector<std::string> srun(const std::vector<Host>& turns, int ranks, int ranks_per_host);
    // A path from which a child process can read `text`. A long list of hosts does not fit in an argument.
    std::string file_with(std::string_view text);

    CommandLine command_line_;
    const bool uses_slurm_;
    const bool relays_input_ = !uses_slurm_ && !isatty(STDIN_FILENO);
    std::vector<Host> turns_;
    std::vector<Descriptor> files_;
};

}  // namespace methane::mpiexec
