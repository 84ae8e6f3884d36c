#include "tools/mpiexec/job.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "base/host.hpp"
#include "base/settings.hpp"
#include "diagnosis/advice.hpp"
#include "diagnosis/inspection.hpp"
#include "diagnosis/status_socket.hpp"
#include "tools/mpiexec/bad_end.hpp"
#include "tools/mpiexec/status.hpp"

namespace methane::mpiexec {
namespace {

using namespace std::chrono_literals;

// An abort waits this long, in case it is a complaint about a peer whose death is not yet known here.
constexpr auto abort_delay = 20ms;
constexpr auto time_to_terminate = 500ms;  // from SIGTERM to SIGKILL
// After the last rank's exit: for the output of processes that ranks left behind.
constexpr auto time_for_leftovers = 1s;
// Programs such as timeout send one request to stop twice: to the process, and to its group.
constexpr auto same_request_within = 100ms;

// No spawn is refused for want of CPUs, so programs that ask first are always told of room for one more.
int universe_size(int ranks) { return std::max(ranks + 1, static_cast<int>(allowed_cpus().size())); }

// For a rank that is running, until it says otherwise itself.
diagnosis::Snapshot::State state_from_outside(pid_t process, PmiServer::Stage stage) {
    using enum diagnosis::Snapshot::State;
    const diagnosis::Snapshot::State in_kernel = diagnosis::state_of_process(process);
    if (in_kernel == stopped) return stopped;
    if (stage == PmiServer::Stage::started) return before_init;
    if (stage == PmiServer::Stage::finalized) return finalized;
    return in_kernel == exited ? unreachable : in_init;  // without /proc, every process seems gone
}

}  // namespace

Job::Job(const CommandLine& command_line) : Job(command_line, command_line.ranks()) {}

Job::Job(Descriptor parents_socket) : Job(CommandLine(), 1) {
    parent_ = getppid();
    server_.adopt_rank(0, 0, std::move(parents_socket));
}

Job::Job(CommandLine command_line, int size)
    : command_line_(std::move(command_line)),
      spawner_(size, signals_.inherited_mask()),
      server_(size, command_line_.universe_size.value_or(universe_size(size)), *this) {
    outputs_.emplace_back(STDOUT_FILENO);
    if (!same_file(STDOUT_FILENO, STDERR_FILENO)) outputs_.emplace_back(STDERR_FILENO);
}

int Job::run() {
    if (parent_ == 0) start_ranks();
    supervise();
    if (kill_time_) {
        ranks_.clear();
    } else {
        for (const auto& [number, rank] : ranks_) rank.process.release_group();
    }
    finish_output();
    if (kill_time_ && serves_parent() && getppid() == parent_) kill(parent_, SIGTERM);
    if (failure_) return failure_->exit_status;
    return output().write_error() != 0 || errors().write_error() != 0 ? 1 : 0;
}

void Job::start_ranks() {
    const int size = command_line_.ranks();
    // Every program is checked before any starts.
    std::vector<Program> programs;
    std::vector<int> application_by_rank;
    try {
        for (const Application& application : command_line_.applications) {
            check_settings(programs.emplace_back(application));
            application_by_rank.insert(application_by_rank.end(), application.ranks,
                                       static_cast<int>(programs.size()) - 1);
        }
    } catch (const StartFailure& failure) {
        return end_job(static_cast<int>(application_by_rank.size()), failure);
    }

    const std::vector<Cpus> plan = plan_binding(command_line_.binding, size);
    for (int rank = 0; rank < size; ++rank) {
        const int application = application_by_rank[rank];
        start_rank(programs[application], application, rank, rank, size, plan.empty() ? Cpus() : plan[rank]);
    }
}

void Job::start_rank(const Program& program, int application, int number, int rank, int size, Cpus cpus) {
    const std::string label = command_line_.label_output ? fmt::format("[{}] ", number) : "";
    const RankSetup setup{.number = number,
                          .rank = rank,
                          .size = size,
                          .cpus = std::move(cpus),
                          .input = input_.for_rank(number),
                          .output = output().add_source(label),
                          .errors = errors().add_source(label),
                          .pmi_socket = server_.add_rank(number, application)};
    Process process = spawner_.start(program, setup);
    running_[process.id()] = number;
    ranks_.emplace(number, Rank{std::move(process), program.arguments.front()});
}

// Spawned ranks are not bound, as the first job's have been given all the cores.
void Job::on_spawn(int parent, const pmi::SpawnRequest& request) {
    if (kill_time_) throw Error(ErrorClass::spawn, "the job is being ended");
    std::vector<Program> programs;
    Count total = 0;
    for (const pmi::SpawnRequest::Command& command : request.commands) {
        check_settings(programs.emplace_back(application_of(command)));
        total += command.ranks;
    }
    spawner_.require_room_for(std::ssize(ranks_) + total);

    const auto size = static_cast<int>(total);
    const int first = server_.add_job(size, request.values, parent);
    try {
        for (int application = 0, rank = 0; rank < size; ++application)
            for (const int end = rank + request.commands[application].ranks; rank < end; ++rank)
                start_rank(programs[application], application, first + rank, rank, size, {});
    } catch (const Error& error) {
        fail_spawn(first, error.what());
    }
}

// The parent lives on. Dropping the new ranks kills them.
void Job::fail_spawn(int rank, const std::string& reason) {
    for (const int number : server_.fail_spawn(rank, reason))
        if (const auto dropped = ranks_.extract(number)) running_.erase(dropped.mapped().process.id());
}

void Job::on_exit_before_start(int rank, int wait_status) {
    const std::string& program = ranks_.at(rank).program;
    if (const int error_number = spawner_.start_error(rank))
        return fail_spawn(rank, StartFailure::cannot_run(program, error_number).what());
    fail_spawn(rank,
               fmt::format("{} {} before it had completed MPI_Init", program, describe_end(wait_status)));
}

bool Job::has_unfinished_parent() const {
    return parent_ != 0 && server_.stage_of(0) != PmiServer::Stage::finalized;
}

bool Job::serves_parent() const { return has_unfinished_parent() && server_.is_connected(0); }

// One clear message here, instead of one from each rank.
void Job::check_settings(const Program& program) {
    Settings settings;
    for (const std::string& complaint : settings.read(null_terminated(program.environment).data()))
        on_warning(complaint);
}

void Job::supervise() {
    const std::optional<Clock::time_point> deadline = deadline_of(command_line_);
    while (!running_.empty() || (serves_parent() && !kill_time_)) {
        if (deadline && !kill_time_ && Clock::now() >= *deadline) {
            show_status();
            end_job({-1, exit_status_after_timeout, timeout_sentence(command_line_)});
        }
        if (deadline && !kill_time_) poller_.wake_at(*deadline);
        if (pending_abort_) poller_.wake_at(abort_time_);
        if (kill_time_ && Clock::now() < *kill_time_) {
            poller_.wake_at(*kill_time_);
        } else if (kill_time_) {
            signal_ranks(SIGKILL);
        }
        input_.advance(poller_);
        server_.advance(poller_);
        wait_for_events();

        const bool has_lost_parent = has_unfinished_parent() && !server_.is_connected(0);
        if (has_lost_parent && !running_.empty())
            end_job({-1, 1, "the spawned ranks were ended, as their parent did not reach MPI_Finalize"});
        if (pending_abort_ && (Clock::now() >= abort_time_ || running_.empty())) end_job(*pending_abort_);
        if (const std::optional<int> missed = server_.rank_missed_in_fence(); missed && !pending_abort_) {
            // A spawned rank that exits before MPI_Init has failed its spawn instead.
            const bool finalized =
                !ranks_.contains(*missed) || server_.stage_of(*missed) == PmiServer::Stage::finalized;
            end_job({*missed, 1,
                     finalized ? "has exited, but other ranks wait for it" : missing_init().what_happened});
        }
    }
}

void Job::finish_output() {
    const Clock::time_point deadline = Clock::now() + time_for_leftovers;
    while (!kill_time_ && Clock::now() < deadline &&
           (output().has_open_sources() || errors().has_open_sources())) {
        poller_.wake_at(deadline);
        wait_for_events();
    }
    for (Output& stream : outputs_) stream.close_sources();

    // The cause comes last, after whatever the ranks had to say.
    if (failure_)
        errors().say(failure_->rank < 0
                         ? failure_->what_happened
                         : fmt::format("{} {}", server_.name_of(failure_->rank), failure_->what_happened));
    bool write_error_reported = false;
    for (;;) {
        if (output().write_error() != 0 && !std::exchange(write_error_reported, true))
            errors().say(
                fmt::format("cannot write the job's output: {}", std::strerror(output().write_error())));
        if (output().is_flushed() && errors().is_flushed()) return;
        // A reader may take as long as it likes, unless the user wants mpiexec gone.
        if (stop_requested_ && Clock::now() >= deadline) {
            if (!failure_) failure_ = {-1, exit_status_for_signal(stop_signal_), "output was left unwritten"};
            return;
        }
        if (stop_requested_) poller_.wake_at(deadline);
        wait_for_events();
    }
}

void Job::wait_for_events() {
    for (Output& stream : outputs_) stream.advance(poller_);
    poller_.when_readable(signals_.descriptor(), [this] {
        while (const std::optional<int> number = signals_.next()) on_signal(*number);
    });
    poller_.wait();
}

void Job::on_abort(int rank, int code, const std::string& reason) {
    if (kill_time_ || pending_abort_) return;
    pending_abort_ = {
        rank, pmi::exit_status_for(code),
        reason.empty() ? fmt::format("aborted the job with code {}", code) : "ended the job: " + reason};
    abort_time_ = Clock::now() + abort_delay;
}

void Job::on_warning(const std::string& sentence) {
    if (warnings_.insert(sentence).second) errors().say(sentence);
}

void Job::on_protocol_error(int rank, const std::string& cause) {
    end_job({rank, 1, "sent mpiexec a request that it cannot serve: " + cause});
}

void Job::on_signal(int number) {
    if (number == SIGCHLD) return reap();
    if (number == status_signal || (number == SIGQUIT && !stop_requested_)) show_status();
    if (number == status_signal) return;
    signal_ranks(number);
    if (number == SIGTSTP) raise(SIGSTOP);
    if (asks_to_stop(number)) on_request_to_stop(number);
}

// Ranks may handle the signal and take their time, to write a checkpoint say. Asking again ends them.
void Job::on_request_to_stop(int number) {
    if (!stop_requested_) {
        stop_requested_ = Clock::now();
    } else if (Clock::now() > *stop_requested_ + same_request_within && !running_.empty()) {
        end_job({running_.begin()->second, exit_status_for_signal(number),
                 fmt::format("was killed, since it outlived a repeated {}", describe_signal(number))});
    }
    stop_signal_ = number;
}

void Job::show_status() {
    using State = diagnosis::Snapshot::State;
    std::vector<diagnosis::Snapshot> own = absent_ranks(command_line_.ranks());
    for (diagnosis::Snapshot& rank : own) rank.state = State::exited;
    for (const auto& [id, rank] : running_) {
        if (rank >= std::ssize(own)) continue;
        own[rank].process = id;
        own[rank].host = host_name();
        own[rank].state = state_from_outside(id, server_.stage_of(rank));
    }
    errors().say(status_report(diagnosis::survey_host(command_line_.launch), std::move(own)));
}

void Job::reap() {
    int status = 0;
    for (pid_t id = 0; (id = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        const auto entry = running_.find(id);
        if (entry == running_.end()) continue;  // a child of the program that mpiexec replaced
        const int rank = entry->second;
        if (!WIFSTOPPED(status)) {
            running_.erase(entry);
            on_exit(rank, status);
            if (rank < command_line_.ranks() || !ranks_.contains(rank)) continue;
            if (!kill_time_) ranks_.at(rank).process.release_group();
            ranks_.erase(rank);
            server_.forget(rank);
        } else if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU) {
            end_job({rank, 1, "tried to use the terminal itself; ranks have only standard input and output"});
        }
    }
}

void Job::on_exit(int rank, int wait_status) {
    server_.on_exit(rank);
    if (server_.is_awaited(rank) && !pending_abort_) return on_exit_before_start(rank, wait_status);
    const std::optional<BadEnd> end = judge_end(wait_status, server_.stage_of(rank));
    if (const int error_number = spawner_.start_error(rank)) {
        end_job(rank, StartFailure::cannot_run(ranks_.at(rank).program, error_number));
    } else if (pending_abort_ && pending_abort_->rank == rank) {
        end_job(*pending_abort_);
    } else if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == stop_signal_) {
        end_job({rank, end->exit_status, end->what_happened + ", which mpiexec received and passed on"});
    } else if (end) {
        Failure failure{rank, end->exit_status, diagnosis::failure_text(end->what_happened, end->advice)};
        if (end->ends_job) return end_job(std::move(failure));
        if (!failure_) failure_ = std::move(failure);
    }
}

void Job::end_job(Failure failure) {
    if (!failure_) failure_ = std::move(failure);
    pending_abort_.reset();
    if (kill_time_) return;
    kill_time_ = Clock::now() + time_to_terminate;
    signal_ranks(SIGTERM);
}

void Job::end_job(int rank, const StartFailure& failure) {
    end_job({rank, failure.exit_status, fmt::format("did not start: {}", failure.what())});
}

void Job::signal_ranks(int number) const {
    for (const auto& [id, rank] : running_) ranks_.at(rank).process.signal_group(number);
}

}  // namespace methane::mpiexec
