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

// Starts the ranks, serves them, and decides when and how the job ends.
class Job final : PmiServer::Listener {
public:
    explicit Job(CommandLine command_line);

    // Returns mpiexec's exit status.
    int run();

private:
    // Only the first failure is reported: the later ones are its consequences.
    struct Failure {
        int rank;  // -1 for the job as a whole
        int exit_status;
        std::string what_happened;  // completes "rank N ..."
    };

    void start_ranks();
    void check_settings(const Program& program);
    void supervise();
    void finish_output();
    void wait_for_events();

    void on_abort(int rank, int code, const std::string& reason) override;
    void on_warning(const std::string& sentence) override;
    void on_protocol_error(int rank, const std::string& cause) override;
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
    std::vector<int> application_of_;  // by rank
    std::deque<Process> processes_;    // by rank
    std::map<pid_t, int> running_;     // ranks by process id

    std::set<std::string> warnings_;
    std::optional<Failure> failure_, pending_abort_;
    Clock::time_point abort_time_;
    std::optional<Clock::time_point> kill_time_;  // set once the job is being ended
    std::optional<Clock::time_point> stop_requested_;
    int stop_signal_ = 0;
};

}  // namespace methane::mpiexec
