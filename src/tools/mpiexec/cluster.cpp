#include "tools/mpiexec/cluster.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>

#include "base/host.hpp"
#include "base/settings.hpp"
#include "base/task_status.hpp"
#include "tools/mpiexec/pipe.hpp"
#include "tools/mpiexec/poller.hpp"
#include "tools/mpiexec/program.hpp"
#include "tools/mpiexec/remote_input.hpp"
#include "tools/mpiexec/remote_rank.hpp"
#include "tools/mpiexec/signals.hpp"
#include "tools/mpiexec/status.hpp"
#include "tools/mpiexec/text_file.hpp"

namespace methane::mpiexec {
namespace {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// One for the whole job, or one for each program. None if the launcher chooses the hosts.
std::vector<std::vector<Host>> host_lists_of(const ClusterOptions& options) {
    if (!options.host_file) return options.host_lists;
    const std::string text = read_text_file(*options.host_file, "host file", 64 * mebibyte);
    return {parse_host_file(text, *options.host_file)};
}

// Hydra tells the other hosts to call back the name that the list has for this one. Slurm knows only the
// names of its nodes.
void name_own_host_for_others(std::vector<std::vector<Host>>& lists, bool uses_slurm) {
    const auto is_loopback = [](const Host& host) {
        return lower_case(host.name) == "localhost" || host.name == "127.0.0.1";
    };
    const auto is_all_loopback = [&](const std::vector<Host>& hosts) {
        return std::ranges::all_of(hosts, is_loopback);
    };
    const char* const node = uses_slurm ? std::getenv("SLURMD_NODENAME") : nullptr;
    if (!node && std::ranges::all_of(lists, is_all_loopback)) return;
    for (std::vector<Host>& hosts : lists)
        for (Host& host : hosts)
            if (is_loopback(host)) host.name = node ? node : host_name();
}

int hosts_of_allocation() {
    const char* const count = std::getenv("SLURM_JOB_NUM_NODES");
    return static_cast<int>(Number{.least = 1, .most = INT32_MAX}.parse(count ? count : "").value_or(1));
}

// One clear message here, instead of one from each rank.
void check_settings(const Application& application) {
    Application here;  // the program and its directory need exist only on the other hosts
    here.command = {"/bin/sh"};
    here.environment = application.environment;
    Settings().read(null_terminated(Program(here).environment).data());
}

Program launcher_program(Words words) {
    Application launcher;
    launcher.command = std::move(words);
    try {
        return Program(launcher);
    } catch (const StartFailure& failure) {
        constexpr const char* without_srun =
            "Inside a Slurm allocation (SLURM_JOB_ID is set), a job on several hosts needs srun: install the "
            "package slurm-client";
        constexpr const char* without_hydra =
            "A job on several hosts needs MPICH's Hydra launcher: install the package mpich (Debian, Ubuntu, "
            "Fedora, conda-forge), or run inside a Slurm allocation";
        const char* const remedy = launcher.command.front() == "srun" ? without_srun : without_hydra;
        throw Error(ErrorClass::other, "{}. {}", failure.what(), remedy);
    }
}

void stop_job(const std::string& sentence) {
    fmt::print(stderr, "mpiexec: {}\n", sentence);
    kill(getpid(), SIGTERM);
}

pid_t start(const Program& launcher, const Signals& signals, bool relays_input) {
    Pipe input;
    const pid_t parent = getpid(), child = check_system(fork(), "create a process");
    if (child != 0 && relays_input) send_input(std::move(input.write_end), stop_job);
    if (child != 0) return child;
    if (relays_input) dup2(input.read_end.get(), STDIN_FILENO);
    sigprocmask(SIG_SETMASK, &signals.inherited_mask(), nullptr);
    // Both launchers end the job on SIGTERM.
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent)
        execve(launcher.file.c_str(), null_terminated(launcher.arguments).data(),
               null_terminated(launcher.environment).data());
    const StartFailure failure = StartFailure::cannot_run(launcher.file, errno);
    fmt::print(stderr, "mpiexec: {}\n", failure.what());
    _exit(failure.exit_status);
}

// Hydra 4 waits for ever for a host whose remote shell has failed, and leaves that shell a zombie.
class ShellWatch {
public:
    explicit ShellWatch(pid_t launcher) : launcher_(launcher) {}

    // The shell's name, once the launcher has had some seconds to end the job by itself.
    std::optional<std::string> look(Poller& poller) {
        constexpr int patience = 3;
        std::optional<std::string> shell;
        if (Clock::now() >= next_look_) {
            next_look_ = Clock::now() + interval;
            shell = failed_child();
            sightings_ = shell ? sightings_ + 1 : 0;
        }
        poller.wake_at(next_look_);
        return sightings_ == patience ? shell : std::nullopt;
    }

private:
    static constexpr std::chrono::seconds interval{1};

    std::optional<std::string> failed_child() const {
        for (const int child : children_of(launcher_)) {
            const TaskStatus task = read_task(fmt::format("/proc/{}", child)).value_or(TaskStatus{});
            if (task.state == 'Z' && task.wait_status != 0) return task.name;
        }
        return std::nullopt;
    }

    pid_t launcher_;
    Clock::time_point next_look_ = Clock::now() + interval;
    int sightings_ = 0;
};

}  // namespace

Cluster::Cluster(CommandLine command_line)
    : command_line_(std::move(command_line)),
      uses_slurm_(std::getenv("SLURM_JOB_ID") && command_line_.cluster.hydra_options.empty()) {
    const ClusterOptions& options = command_line_.cluster;
    std::vector<std::vector<Host>> lists = host_lists_of(options);
    name_own_host_for_others(lists, uses_slurm_);
    if (options.ranks_per_host > 0)
        for (std::vector<Host>& hosts : lists) hosts = with_slots_per_host(hosts, options.ranks_per_host);

    if (!command_line_.has_rank_count && command_line_.applications.size() == 1) {
        const Host allocated{
            .name = {}, .slots = std::max(1, options.ranks_per_host), .most_ranks = {}, .hints = {}};
        command_line_.applications.front().ranks =
            total_slots(lists.empty() ? std::vector(hosts_of_allocation(), allocated) : lists.front());
    }
    for (std::size_t index = 0; index < lists.size(); ++index) {
        const int ranks = lists.size() == 1 ? command_line_.ranks() : command_line_.applications[index].ranks;
        for (const Host& turn : deal_ranks(lists[index], ranks)) add_turn(turns_, turn, turn.slots);
    }
    for (const Application& application : command_line_.applications) check_settings(application);
}

int Cluster::run() {
    unsetenv("MPIEXEC_TIMEOUT");  // Hydra would end the job before its ranks have been asked
    // srun starts a spawned job as another step, which would wait for this one's CPUs.
    if (uses_slurm_) setenv("SLURM_OVERLAP", "1", 0);
    const Program launcher = launcher_program(command_for_ranks());
    const Signals signals;
    const pid_t id = start(launcher, signals, relays_input_);
    Poller poller;
    std::optional<Clock::time_point> deadline = deadline_of(command_line_);
    bool is_ending = false;
    ShellWatch shells(id);
    std::optional<std::string> failed_shell;
    int status = 0, stop_signal = 0;
    while (check_system(waitpid(id, &status, WNOHANG), "wait for the launcher") == 0) {
        if (!uses_slurm_ && !is_ending && (failed_shell = shells.look(poller))) deadline = Clock::now();
        if (deadline && Clock::now() >= *deadline) {
            // A launcher that has lost a host may not end when asked.
            if (!is_ending && !failed_shell) show_status();
            kill(id, std::exchange(is_ending, true) ? SIGKILL : SIGTERM);
            deadline = Clock::now() + std::chrono::seconds(5);
        }
        if (deadline) poller.wake_at(*deadline);
        poller.when_readable(signals.descriptor(), [&] {
            signalfd_siginfo received{};
            if (read(signals.descriptor(), &received, sizeof received) <= 0) return;
            const int number = static_cast<int>(received.ssi_signo);
            if (number == status_signal || (number == SIGQUIT && received.ssi_code != SI_KERNEL))
                show_status();
            if (number == status_signal) return;
            // The terminal signals the launcher itself, except that a hang-up may reach only this process.
            const bool has_reached_launcher = received.ssi_code == SI_KERNEL && number != SIGHUP;
            const bool would_kill_hydra = !uses_slurm_ && number == SIGUSR2;
            const bool is_passed_on = number != SIGCHLD && !has_reached_launcher && !would_kill_hydra;
            if (is_passed_on) kill(id, number);
            if (asks_to_stop(number)) stop_signal = number;
            if (number == SIGTSTP) raise(SIGSTOP);
        });
        poller.wait();
    }
    if (failed_shell)
        throw Error(
            ErrorClass::other,
            "a host could not be reached, or was lost: \"{}\" failed (see its message above). What to try: "
            "check the hosts' names, and that ssh HOST true works for each without a password",
            *failed_shell);
    // Hydra may report success for a job that a signal has ended.
    if (!is_ending && status == 0 && stop_signal != 0) return exit_status_for_signal(stop_signal);
    if (!is_ending) return WIFEXITED(status) ? WEXITSTATUS(status) : exit_status_for_signal(WTERMSIG(status));
    fmt::print(stderr, "mpiexec: {}\n", timeout_sentence(command_line_));
    return exit_status_after_timeout;
}

void Cluster::show_status() {
    const Words survey = command_for_each_host(survey_command(command_line_.launch));
    fmt::print(stderr, "mpiexec: {}\n",
               status_report(survey_hosts(survey), absent_ranks(command_line_.ranks())));
}

Words Cluster::command_for_ranks() {
    const int ranks = command_line_.ranks(), ranks_per_host = command_line_.cluster.ranks_per_host;
    Words words = uses_slurm_ ? srun(turns_, ranks, ranks_per_host) : hydra(turns_, ranks, ranks_per_host);
    if (uses_slurm_) {
        append(words, {"--mpi=pmi2", "--kill-on-bad-exit=1", "--quit-on-interrupt", "--input=0"});
        if (command_line_.binding.policy != Binding::Policy::share_out) words.emplace_back("--cpu-bind=none");
    }
    if (command_line_.label_output) words.emplace_back(uses_slurm_ ? "--label" : "-prepend-rank");
    append(words, remote_rank_command(command_line_, turns_, relays_input_));
    return words;
}

Words Cluster::command_for_each_host(const Words& command) {
    const std::vector<Host> turns = with_slots_per_host(turns_, 1);
    const int hosts = turns.empty() ? hosts_of_allocation() : total_slots(turns);
    Words words = uses_slurm_ ? srun(turns, hosts, 1) : hydra(turns, hosts, 1);
    if (uses_slurm_) append(words, {"--mpi=none", "--overlap"});
    append(words, command);
    return words;
}

Words Cluster::hydra(const std::vector<Host>& turns, int ranks, int ranks_per_host) {
    Words words = {"mpiexec.hydra"};
    append(words, command_line_.cluster.hydra_options);
    std::string lines;
    // Hydra wraps round by itself. It takes a host that is listed again for another, and starts a proxy for
    // it.
    for (const Host& turn : first_round(turns)) {
        lines += fmt::format("{}:{}", lower_case(turn.name), turn.slots);
        for (const std::string& hint : turn.hints) lines += ' ' + hint;
        lines += '\n';
    }
    if (!turns.empty()) {
        append(words, {"-f", file_with(lines)});
    } else if (ranks_per_host > 0) {
        append(words, {"-ppn", std::to_string(ranks_per_host)});
    }
    append(words, {"-n", std::to_string(ranks)});
    return words;
}

Words Cluster::srun(const std::vector<Host>& turns, int ranks, int ranks_per_host) {
    Words words = {"srun", "--export=ALL", "--overcommit", fmt::format("--ntasks={}", ranks)};
    if (turns.empty()) {
        const int hosts = (ranks + ranks_per_host - 1) / ranks_per_host;
        append(words, {fmt::format("--nodes={}", std::min(hosts, hosts_of_allocation())),
                       fmt::format("--distribution=plane={}", ranks_per_host)});
        return words;
    }
    std::string host_by_rank;
    for (const Host& turn : turns)
        for (int slot = 0; slot < turn.slots; ++slot) host_by_rank += turn.name + '\n';
    append(words, {fmt::format("--nodes={}", with_slots_per_host(turns, 1).size()),
                   "--distribution=arbitrary", "--nodelist=" + file_with(host_by_rank)});
    return words;
}

std::string Cluster::file_with(std::string_view text) {
    constexpr std::string_view action = "write the list of hosts";
    const Descriptor& file = files_.emplace_back(memfd_create("hosts", 0), action);
    file.write_all(text, action);
    return fmt::format("/proc/self/fd/{}", file.get());
}

}  // namespace methane::mpiexec
