#include "tools/mpiexec/status.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/clock.hpp"
#include "base/settings.hpp"
#include "diagnosis/record.hpp"
#include "diagnosis/report.hpp"
#include "diagnosis/status_socket.hpp"
#include "tools/mpiexec/pipe.hpp"
#include "tools/mpiexec/program.hpp"

namespace methane::mpiexec {
namespace {

using diagnosis::Snapshot;

constexpr auto patience_with_hosts = 20s;
constexpr std::string_view snapshot_mark = "snapshot ";  // a login script may print too

// In a process group of its own, out of reach of the terminal's signals.
pid_t start_with_output(const std::vector<std::string>& command, const Descriptor& output) {
    const pid_t child = check_system(fork(), "create a process");
    if (child != 0) return child;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    setsid();
    if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && dup2(output.get(), STDOUT_FILENO) >= 0)
        execvp(command.front().c_str(), null_terminated(command).data());
    _exit(127);
}

std::string output_of(const std::vector<std::string>& command) {
    Pipe pipe;
    const pid_t child = start_with_output(command, pipe.write_end);
    pipe.write_end = {};
    const auto deadline = Clock::now() + patience_with_hosts;
    std::string output;
    for (std::array<char, 65536> bytes;;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        pollfd readable{pipe.read_end.get(), POLLIN, 0};
        if (left <= 0ms || poll(&readable, 1, static_cast<int>(left.count())) == 0) break;
        const ssize_t count = read(readable.fd, bytes.data(), bytes.size());
        if (count <= 0) break;
        output.append(bytes.data(), count);
    }
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    return output;
}

}  // namespace

int print_survey(std::string_view launch) {
    for (Snapshot& snapshot : diagnosis::survey_host(launch)) {
        // In one piece, so that the lines of several hosts do not mix.
        const std::string line =
            fmt::format("{}{}.\n", snapshot_mark, diagnosis::encode(std::move(snapshot)));
        if (write(STDOUT_FILENO, line.data(), line.size()) != std::ssize(line)) return 1;
    }
    return 0;
}

void mark_ranks(CommandLine& command_line) {
    const std::string id = pmi::new_job_name();
    for (Application& application : command_line.applications)
        application.environment[settings().launch_id.name()] = id;
    command_line.launch = diagnosis::digest(id);
    setenv(settings().launch_id.name().c_str(), id.c_str(), 1);  // for the jobs that ranks spawn
}

std::vector<std::string> survey_command(const std::string& launch) {
    return {std::filesystem::read_symlink("/proc/self/exe"), std::string(survey_option), launch};
}

std::vector<Snapshot> survey_hosts(const std::vector<std::string>& command) {
    const std::string output = output_of(command);
    std::vector<Snapshot> found;
    for (const std::string_view line : split_list(output, '\n')) {
        if (!line.starts_with(snapshot_mark)) continue;
        try {
            found.push_back(diagnosis::decode<Snapshot>(line.substr(snapshot_mark.size())));
        } catch (const Error&) {  // cut short, so the rank counts as absent
        }
    }
    return found;
}

std::vector<Snapshot> absent_ranks(int job_size) {
    std::vector<Snapshot> ranks(job_size);
    for (int rank = 0; rank < job_size; ++rank) ranks[rank].rank = rank;
    return ranks;
}

// Ranks may have spawned more jobs. The one that mpiexec started is told from those by its size.
std::string status_report(std::vector<Snapshot> found, std::vector<Snapshot> own) {
    std::vector<std::vector<Snapshot>> jobs;
    jobs.push_back(std::move(own));
    std::map<std::string, std::size_t> place_of;
    bool has_met_own = false;
    for (Snapshot& rank : found) {
        const auto [entry, is_new] = place_of.try_emplace(rank.job, 0);
        if (is_new && (rank.job_size != std::ssize(jobs.front()) || std::exchange(has_met_own, true))) {
            entry->second = jobs.size();
            jobs.push_back(absent_ranks(std::max(rank.job_size, 0)));
        }
        std::vector<Snapshot>& job = jobs[entry->second];
        if (rank.rank >= 0 && rank.rank < std::ssize(job)) job[rank.rank] = std::move(rank);
    }
    // No rank answers before all have come to the end of MPI_Init.
    for (Snapshot& rank : jobs.front())
        if (has_met_own && rank.state == Snapshot::State::in_init) rank.state = Snapshot::State::unreachable;
    std::string text = "what the ranks are doing:" + diagnosis::status_lines(jobs.front());
    for (const std::vector<Snapshot>& job : std::span(jobs).subspan(1))
        text += "\nand in another job that they have started:" + diagnosis::status_lines(job);
    return text;
}

std::optional<Clock::time_point> deadline_of(const CommandLine& command_line) {
    if (!command_line.timeout) return std::nullopt;
    return Clock::now() + std::chrono::ceil<Clock::duration>(*command_line.timeout);
}

std::string timeout_sentence(const CommandLine& command_line) {
    return fmt::format("the job was ended at its time limit of {} s (-timeout or MPIEXEC_TIMEOUT)",
                       command_line.timeout->count());
}

}  // namespace methane::mpiexec
