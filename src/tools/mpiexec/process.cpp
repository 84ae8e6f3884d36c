#include "tools/mpiexec/process.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <memory>

#include "base/constants.hpp"

namespace methane::mpiexec {
namespace {

std::vector<cpu_set_t> mask_of(const Cpus& cpus) {
    if (cpus.empty()) return {};
    std::vector<cpu_set_t> mask(*std::max_element(cpus.begin(), cpus.end()) / CPU_SETSIZE + 1);
    for (const int cpu : cpus) CPU_SET(cpu % CPU_SETSIZE, &mask[cpu / CPU_SETSIZE]);
    return mask;
}

}  // namespace

// When one end of a pipe closes, the kernel signals the owner of the other. mpiexec holds both ends, and
// which it would close first is not known, so both are set up.
Process::Process(pid_t id) : id_(id) {
    for (const int end : {lifeline_.read_end.get(), lifeline_.write_end.get()}) {
        check_system(fcntl(end, F_SETOWN, -id), "tie a rank to mpiexec");
        check_system(fcntl(end, F_SETSIG, SIGKILL), "tie a rank to mpiexec");
    }
    set_lifeline_flags(O_ASYNC);
}

void Process::signal_group(int number) const { killpg(id_, number); }

void Process::release_group() const { set_lifeline_flags(0); }

void Process::set_lifeline_flags(int flags) const {
    for (const int end : {lifeline_.read_end.get(), lifeline_.write_end.get()})
        check_system(fcntl(end, F_SETFL, flags), "tie a rank to mpiexec");
}

Spawner::Spawner(int ranks, const sigset_t& inherited_mask) : inherited_mask_(inherited_mask) {
    constexpr rlim_t descriptors_per_rank = 5, other_descriptors = 32;
    const rlim_t needed = descriptors_per_rank * ranks + other_descriptors;
    check_system(getrlimit(RLIMIT_NOFILE, &inherited_limit_), "read the limit on open files");
    if (needed > inherited_limit_.rlim_max)
        throw Error(ErrorClass::other, "{} ranks need {} open files, but the hard limit (ulimit -Hn) is {}",
                    ranks, needed, inherited_limit_.rlim_max);
    const rlimit raised{.rlim_cur = inherited_limit_.rlim_max, .rlim_max = inherited_limit_.rlim_max};
    check_system(setrlimit(RLIMIT_NOFILE, &raised), "raise the limit on open files");

    constexpr int first_beyond_shell_redirections = 10;
    pmi_slot_ = {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, first_beyond_shell_redirections),
                 "reserve a descriptor"};
}

// All that the child needs. Until exec it runs in mpiexec's memory, while mpiexec waits, so it allocates
// nothing.
struct Spawner::Child {
    const Spawner& spawner;
    const Program& program;
    const RankSetup& setup;
    std::vector<char*> arguments, environment;
    std::vector<cpu_set_t> mask;
    pid_t parent = getpid();
    int error_number = 0;
};

int Spawner::run_child(void* child) {
    auto& [spawner, program, setup, arguments, environment, mask, parent, error_number] =
        *static_cast<Child*>(child);
    // Binding only helps speed, and some sandboxes forbid it.
    if (!mask.empty()) sched_setaffinity(0, mask.size() * sizeof(cpu_set_t), mask.data());
    // A group, and not a session: the scheduler keeps sessions apart, and a yield would not reach another
    // rank. The death signal covers the moment before the lifeline is tied.
    const bool ready = setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
                       dup2(setup.input.get(), STDIN_FILENO) >= 0 &&
                       dup2(setup.output.get(), STDOUT_FILENO) >= 0 &&
                       dup2(setup.errors.get(), STDERR_FILENO) >= 0 &&
                       dup2(setup.pmi_socket.get(), spawner.pmi_slot_.get()) >= 0 &&
                       (program.directory.empty() || chdir(program.directory.c_str()) == 0) &&
                       setrlimit(RLIMIT_NOFILE, &spawner.inherited_limit_) == 0 &&
                       sigprocmask(SIG_SETMASK, &spawner.inherited_mask_, nullptr) == 0;
    if (ready) execvpe(program.file.c_str(), arguments.data(), environment.data());
    error_number = errno;
    _exit(1);
}

// posix_spawn can set neither an affinity mask nor a death signal, and fork would copy page tables for each
// rank.
Process Spawner::start(const Program& program, const RankSetup& setup) const {
    const std::vector<std::string> identity = {
        fmt::format("PMI_FD={}", pmi_slot_.get()),     fmt::format("PMI_RANK={}", setup.rank),
        fmt::format("PMI_SIZE={}", setup.size),        fmt::format("MPI_LOCALRANKID={}", setup.rank),
        fmt::format("MPI_LOCALNRANKS={}", setup.size),
    };
    Child child{.spawner = *this,
                .program = program,
                .setup = setup,
                .arguments = null_terminated(program.arguments),
                .environment = null_terminated(program.environment),
                .mask = mask_of(setup.cpus)};
    const std::vector<char*> identity_entries = null_terminated(identity);
    child.environment.insert(child.environment.begin(), identity_entries.begin(), identity_entries.end() - 1);

    // execvpe copies the list of arguments onto the stack if the program is a script without "#!".
    const std::size_t stack_size = 64 * kibibyte / sizeof(std::max_align_t) + child.arguments.size();
    const auto stack = std::make_unique_for_overwrite<std::max_align_t[]>(stack_size);
    const pid_t id = clone(run_child, stack.get() + stack_size, CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
    check_system(id, "create a process");
    if (child.error_number == 0) return Process(id);
    waitpid(id, nullptr, 0);
    throw StartFailure::cannot_run(program.arguments.front(), child.error_number);
}

}  // namespace methane::mpiexec
