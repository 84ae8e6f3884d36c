#include "tools/mpiexec/remote_rank.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/host.hpp"
#include "base/setting.hpp"
#include "base/settings.hpp"
#include "diagnosis/spokesman.hpp"
#include "pmi/placement.hpp"
#include "pmi/spawn_request.hpp"
#include "pmi/traces.hpp"
#include "pmi/wire.hpp"
#include "tools/mpiexec/bad_end.hpp"
#include "tools/mpiexec/pipe.hpp"
#include "tools/mpiexec/program.hpp"
#include "tools/mpiexec/remote_input.hpp"
#include "tools/mpiexec/signals.hpp"
#include "tools/mpiexec/stand_in.hpp"

namespace methane::mpiexec {
namespace {

constexpr std::size_t longest_word = 16384;

std::optional<int> number_in(const char* variable) {
    const char* const text = std::getenv(variable);
    return Number{.most = INT32_MAX}.parse(text ? text : "");
}

// Empty if the launcher chooses the hosts, or if the mapping is too irregular to fit in a variable.
std::string mapping_of(const std::vector<Host>& turns) {
    constexpr std::size_t longest_mapping = 65536;
    if (turns.empty()) return {};
    std::map<std::string, int> node_by_host;
    std::vector<int> node_by_rank;
    for (const Host& turn : turns) {
        const int node = node_by_host.try_emplace(lower_case(turn.name), node_by_host.size()).first->second;
        node_by_rank.insert(node_by_rank.end(), turn.slots, node);
    }
    const std::string mapping = pmi::Placement::of_nodes(node_by_rank).mapping();
    return mapping.size() <= longest_mapping ? mapping : "";
}

// Returns its wait status. Its orphans come to this process too.
int wait_for(pid_t rank) {
    int status = 0;
    while (check_system(TEMP_FAILURE_RETRY(wait(&status)), "wait for the rank") != rank) continue;
    return status;
}

class RemoteRank {
public:
    explicit RemoteRank(const pmi::SpawnRequest& job)
        : binding_(parse_binding(job.values.at("binding"))),
          mapping_(job.values.at("placement")),
          relays_input_(rank_ == 0 && job.values.contains("input")) {
        int ranks_so_far = 0;
        for (const pmi::SpawnRequest::Command& command : job.commands) {
            if (rank_ < 0 || (ranks_so_far += command.ranks) <= rank_) continue;
            application_ = application_of(command);
            application_number_ = static_cast<int>(&command - job.commands.data());
            return;
        }
        throw Error(ErrorClass::arg, "{} needs a launcher that sets PMI_RANK", remote_rank_option);
    }

    int run() const {
        // Launchers signal the whole process group, so the rank gets its own copy of each signal.
        const Signals signals;
        const StandIn stand_in(number_in("PMI_FD").value_or(-1), rank_, number_in("PMI_SIZE").value_or(1));
        const int status = wait_for(start(signals, stand_in));
        if (status == 0 && place_under_hydra_) stand_in.wait_for_heirs();  // Slurm ends them

        const pmi::Stage stage = stand_in.stage();
        std::optional<BadEnd> end = judge_end(status, stage);
        bool is_stopping = false;
        while (const std::optional<int> number = signals.next()) {
            if (!asks_to_stop(*number)) continue;
            // The whole job got it, so it is no news.
            if (WIFSIGNALED(status) && WTERMSIG(status) == *number) return exit_status_for_signal(*number);
            is_stopping = true;
        }
        if (!end && stage == pmi::Stage::started && !is_stopping && stand_in.is_awaited(signals))
            end = missing_init();
        if (!end) return 0;
        return end->ends_job ? fail(*end, stand_in) : end->exit_status;
    }

private:
    pid_t start(const Signals& signals, const StandIn& stand_in) const {
        std::optional<Pipe> input;
        if (relays_input_) input.emplace();
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        const pid_t parent = getpid(), child = check_system(fork(), "create a process");
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &signals.inherited_mask(), nullptr);
            if (input) dup2(input->read_end.get(), STDIN_FILENO);
            _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent ? become_rank(stand_in) : 1);
        }
        if (input)
            receive_input(std::move(input->write_end), [stand_in](const std::string& sentence) {
                fmt::print(stderr, "mpiexec: {}\n", sentence);
                pmi::let_output_drain();
                stand_in.end_job(1);
                _exit(1);
            });
        return child;
    }

    // Returns only on failure.
    int become_rank(const StandIn& stand_in) const try {
        Program program(application_);
        program.environment.push_back(fmt::format("{}={}", pmi::application_variable, application_number_));
        program.environment.push_back(fmt::format("{}={}", pmi::placement_variable, mapping_));
        for (char** entry = environ; *entry; ++entry)
            if (pmi::is_launcher_variable(std::string_view(*entry, strchrnul(*entry, '='))))
                program.environment.emplace_back(*entry);
        bind_to(own_cpus());
        if (program.directory.empty() || chdir(program.directory.c_str()) == 0)
            execvpe(program.file.c_str(), null_terminated(program.arguments).data(),
                    null_terminated(program.environment).data());
        throw StartFailure::cannot_run(application_.command.front(), errno);
    } catch (const StartFailure& failure) {
        return fail({failure.exit_status, fmt::format("did not start: {}", failure.what()), {}}, stand_in);
    }

    // Slurm does not say how many ranks the host has, but shares its cores out by itself.
    Cpus own_cpus() const {
        if (!place_under_hydra_ && binding_.policy == Binding::Policy::share_out) return {};
        const int index = place_under_hydra_.value_or(number_in("SLURM_LOCALID").value_or(0));
        const int ranks = std::max(index + 1, number_in("MPI_LOCALNRANKS").value_or(0));
        const std::vector<Cpus> plan = plan_binding(binding_, ranks);
        return plan.empty() ? Cpus() : plan[index];
    }

    // Returns the exit status.
    int fail(const BadEnd& end, const StandIn& stand_in) const {
        const auto launch = application_.environment.find(settings().launch_id.name());
        if (launch != application_.environment.end()) diagnosis::wait_for_turn_on_host(launch->second);
        fmt::print(stderr, "mpiexec: rank {} on {} {}{}{}\n", rank_, host_name(), end.what_happened,
                   end.advice.empty() ? "" : ". What to try: ", end.advice);
        pmi::let_output_drain();
        stand_in.note_last_word();
        if (place_under_hydra_) stand_in.end_job(end.exit_status);  // srun acts on the exit status
        return end.exit_status;
    }

    const int rank_ = number_in("PMI_RANK").value_or(-1);
    const std::optional<int> place_under_hydra_ = number_in("MPI_LOCALRANKID");  // among the host's ranks
    const Binding binding_;
    const std::string mapping_;
    const bool relays_input_;
    Application application_;
    int application_number_ = 0;
};

}  // namespace

std::vector<std::string> remote_rank_command(const CommandLine& job, const std::vector<Host>& turns,
                                             bool relays_input) {
    pmi::SpawnRequest request{.commands = {},
                              .values = {{"binding", job.binding_word}, {"placement", mapping_of(turns)}}};
    if (relays_input) request.values["input"] = "relayed";
    for (const Application& application : job.applications)
        request.commands.push_back(command_of(application));
    std::vector<std::string> words = {std::filesystem::read_symlink("/proc/self/exe"),
                                      std::string(remote_rank_option)};
    const std::string encoded = request.encode();
    // The first character keeps a piece from looking like an option, or like Hydra's ":".
    for (std::size_t start = 0; start < encoded.size(); start += longest_word)
        words.push_back('@' + encoded.substr(start, longest_word));
    return words;
}

int run_remote_rank(std::span<const std::string_view> words) {
    std::string encoded;
    for (const std::string_view word : words) encoded += word.substr(word.starts_with('@') ? 1 : 0);
    return RemoteRank(pmi::SpawnRequest::decode(encoded)).run();
}

}  // namespace methane::mpiexec
