// What launchers leave behind in a process: variables in its environment, and a line of ancestors.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"

namespace methane::pmi {

// Whether that process's descriptor of this number is a socket.
bool holds_socket(int pid, int number);

// Whether a variable gives a process its place in a job. Ranks of an inner job must not inherit those.
bool is_launcher_variable(std::string_view name);

// Evidence that this process is one of several that were started together, such as "PMI_SIZE=4".
std::optional<std::string> sign_of_several_tasks();

// Slurm lets a step's other tasks run on when one dies. Every other launcher ends the job.
bool launcher_leaves_survivors();

// The place in a job that this process's variables describe. Whatever it starts inherits them, so of all the
// processes that show one seat, only the first to call MPI_Init may take it.
class Seat {
public:
    Seat();

    // Whether this process descends from the one that has taken the seat.
    bool is_taken() const;
    // Tells the processes that this one starts.
    void take() const;

    // The launcher's socket, from a wrapper that kept it from this process. Throws if that is not possible.
    Descriptor socket_of_wrapper(int number) const;
    // The launcher's process on this machine.
    int launcher_pid() const;

private:
    std::string signature_;
};

}  // namespace methane::pmi
