#pragma once

#include <sys/resource.h>

#include <csignal>
#include <memory>

#include "base/constants.hpp"
#include "base/descriptor.hpp"
#include "tools/mpiexec/pipe.hpp"
#include "tools/mpiexec/program.hpp"

namespace methane::mpiexec {

// A rank's process, as the leader of a process group that also holds whatever it starts. The kernel kills the
// whole group when this object goes, even if that is because mpiexec is killed.
class Process {
public:
    explicit Process(pid_t id);

    pid_t id() const { return id_; }
    void signal_group(int number) const;
    // Lets what the rank left running live on.
    void release_group() const;

private:
    void set_lifeline_flags(int flags) const;

    pid_t id_;
    Pipe lifeline_;
};

struct RankSetup {
    int number;  // among the ranks of all jobs
    int rank, size;
    Cpus cpus;  // empty to inherit
    Descriptor input, output, errors, pmi_socket;
};

// Starts ranks with the signal mask and the descriptor limit that mpiexec itself was given.
class Spawner {
public:
    // Raises mpiexec's own descriptor limit to what this many ranks need.
    Spawner(int ranks, const sigset_t& inherited_mask);

    // Throws if mpiexec cannot serve so many ranks at once.
    void require_room_for(Count ranks) const;
    Process start(const Program& program, const RankSetup& setup) const;
    // For a rank that has exited: the errno that kept its program from running, or 0.
    int& start_error(int number) const { return start_errors_.get()[number % most_ranks]; }

private:
    // Runs in the child, and returns only on failure.
    void become_rank(const Program& program, const RankSetup& setup) const noexcept;

    sigset_t inherited_mask_;
    std::shared_ptr<int> start_errors_;
    rlimit inherited_limit_{};
    Descriptor pmi_slot_;  // reserves the number that every rank's socket gets
};

}  // namespace methane::mpiexec
