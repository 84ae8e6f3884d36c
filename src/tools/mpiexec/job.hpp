#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tools/mpiexec/command_line.hpp"
#include "tools/mpiexec/input.hpp"
#include "tools/mpiexec/output.hpp"
#include "tools/mpiexec/pmi_server.hpp"
#include "tools/mpiexec/process.hpp"
#include "tools/mpiexec/signals.hpp"

namespace methane::mpiexec {

// Starts the ranks, serves them, and decides when and how the job ends. The jobs that they spawn share its
// fate, and their ranks are numbered on from its own.
class Job final : PmiServer::Listener {
public:
    explicit Job(const CommandLine& command_line);
    // For mpiexec's parent, a program that was started alone and wants to spawn. It stands for rank 0.
    explicit Job(Descriptor parents_socket);

    // Returns mpiexec's exit status.
    int run();

private:
    // Only the first failure is reported: the later ones are its consequences.
    struct Failure {
        int rank;  // -1 for the job as a whole
        int exit_status;
        std::string what_happened;  // completes "rank N ..."
    };

    struct Rank {
        Process process;
        std::string program;
    };

    Job(CommandLine command_line, int size);

    void start_ranks();
    void start_rank(const Program& program, int application, int number, int rank, int size, Cpus cpus);
    void check_settings(const Program& program);
    void supervise();
    void finish_output();
    void wait_for_events();

    void on_abort(int rank, int code, const std::string& reason) override;
    void on_warning(const std::string& sentence) override;
    void on_protocol_error(int rank, const std::string& cause) override;
    void on_spawn(int parent, const pmi::SpawnRequest& request) override;
    void fail_spawn(int rank, const std::string& reason);
    void on_exit_before_start(int rank, int wait_status);
    bool has_unfinished_parent() const;
    bool serves_parent() const;
    void on_signal(int number);
    void on_request_to_stop(int number);
    void show_status();
    void reap();
    void on_exit(int rank, int wait_status);

    void end_job(Failure failure);
    void end_job(int rank, const StartFailure& failure);
    void signal_ranks(int number) const;
    Output& output() { return outputs_.front(); }
    Output& errors() { return outputs_.back(); }

    const CommandLine command_line_;
    Signals signals_;
    Spawner spawner_;
    Poller poller_;
    Input input_;
    std::deque<Output> outputs_;  // standard output and error; one for both if they lead to the same place
    PmiServer server_;
    pid_t parent_ = 0;              // if that is rank 0
    std::map<int, Rank> ranks_;     // a spawned one goes when it exits
    std::map<pid_t, int> running_;  // ranks by process id

    std::set<std::string> warnings_;
    std::optional<Failure> failure_, pending_abort_;
    Clock::time_point abort_time_;
    std::optional<Clock::time_point> kill_time_;  // set once the job is being ended
    std::optional<Clock::time_point> stop_requested_;
    int stop_signal_ = 0;
};

}  // namespace methane::mpiexec
