#include "pmi/traces.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

#include "base/setting.hpp"
#include "pmi/wire.hpp"

namespace methane::pmi {
namespace {

constexpr const char* taken_mark = "PMI_SEAT_TAKEN";

// The first that is set counts, as a launcher may run inside Slurm. SLURM_NTASKS is not one of them: a batch
// script has it too.
constexpr const char* task_counts[] = {
    "PMI_SIZE",           "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "MV2_COMM_WORLD_SIZE",
    "JSM_NAMESPACE_SIZE", "FLUX_JOB_SIZE",        "PALS_LOCAL_SIZE",      "MPI_LOCALNRANKS"};

constexpr const char* seat_variables[] = {"PMI_FD",
                                          "PMI_PORT",
                                          "PMI_ID",
                                          "PMI_RANK",
                                          "PMI_SIZE",
                                          "PMIX_NAMESPACE",
                                          "PMIX_RANK",
                                          "SLURM_JOB_ID",
                                          "SLURM_STEP_ID",
                                          "SLURM_PROCID",
                                          "OMPI_COMM_WORLD_RANK"};

// Empty if the process is gone or is another user's.
std::string process_file(int pid, std::string_view name) {
    std::ostringstream text;
    text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
    return text.str();
}

long number_after(const std::string& text, std::string_view label, int base) {
    const std::size_t place = text.find(label);
    return place == std::string::npos ? 0 : std::strtol(text.c_str() + place + label.size(), nullptr, base);
}

int parent_of(int pid) { return static_cast<int>(number_after(process_file(pid, "status"), "\nPPid:", 10)); }

std::string signature_of(const std::function<const char*(const char*)>& value_of) {
    std::string signature;
    for (const char* name : seat_variables) {
        const char* const value = value_of(name);
        signature.append(value ? value : "").append(",");
    }
    return signature;
}

std::string signature_of_process(int pid) {
    const std::string entries = '\0' + process_file(pid, "environ");
    return signature_of([&](const char* name) -> const char* {
        const std::string start = '\0' + std::string(name) + '=';
        const std::size_t place = entries.find(start);
        return place == std::string::npos ? nullptr : entries.c_str() + place + start.size();
    });
}

// The ancestors that were started with this signature, nearest first. The next one is the launcher.
std::vector<int> wrappers(const std::string& signature) {
    std::vector<int> pids;
    for (int pid = getppid(); pid > 0 && signature_of_process(pid) == signature; pid = parent_of(pid))
        pids.push_back(pid);
    return pids;
}

// MPI_Init loads libpmix, or else keeps the launcher's socket from child processes.
bool has_joined(int pid) {
    const std::string libraries = process_file(pid, "maps");
    if (libraries.find("/libpmix.") != std::string::npos && std::getenv("PMIX_NAMESPACE")) return true;
    const char* const socket = std::getenv("PMI_FD");
    return socket && libraries.find("/libmpi") != std::string::npos &&
           (number_after(process_file(pid, std::string("fdinfo/") + socket), "flags:", 8) & O_CLOEXEC) != 0;
}

}  // namespace

bool holds_socket(int pid, int number) {
    std::string target(16, '\0');
    return readlink(fmt::format("/proc/{}/fd/{}", pid, number).c_str(), target.data(), target.size()) > 0 &&
           target.starts_with("socket:");
}

bool is_launcher_variable(std::string_view name) {
    constexpr std::string_view names[] = {
        "PMI_FD",      "PMI_RANK",           "PMI_SIZE",         "PMI_ID",   "PMI_PORT",
        "PMI_SPAWNED", application_variable, placement_variable, taken_mark, "PMIX_NAMESPACE",
        "PMIX_RANK",   "MPI_LOCALRANKID",    "MPI_LOCALNRANKS"};
    return std::ranges::count(names, name) > 0;
}

std::optional<std::string> sign_of_several_tasks() {
    const auto entry = [](const char* name) { return fmt::format("{}={}", name, std::getenv(name)); };
    if (std::getenv("PMI_PORT") && !std::getenv("PMI_SIZE")) return entry("PMI_PORT");
    for (const char* name : task_counts)
        if (const char* const count = std::getenv(name))
            return Number{.least = 2}.parse(count) ? std::optional(entry(name)) : std::nullopt;
    // A batch script inherits it from the shell in which sbatch ran.
    if (std::getenv("PMIX_NAMESPACE") && !std::getenv("SLURM_JOB_ID")) return entry("PMIX_NAMESPACE");
    return std::nullopt;
}

bool launcher_leaves_survivors() {
    return std::getenv("SLURM_STEP_ID") && !std::getenv("MPI_LOCALNRANKS") && !std::getenv("PRTE_LAUNCHED");
}

Seat::Seat() : signature_(signature_of([](const char* name) { return std::getenv(name); })) {}

// The mark is missing if the rank passes on a copy of its environment from before MPI_Init, as Python may.
bool Seat::is_taken() const {
    const char* const mark = std::getenv(taken_mark);
    if (mark && mark == signature_) return true;
    return std::ranges::any_of(wrappers(signature_), has_joined);
}

void Seat::take() const { check_system(setenv(taken_mark, signature_.c_str(), 1), "set a variable"); }

Descriptor Seat::socket_of_wrapper(int number) const {
    // The outermost has the number from the launcher. An inner one may have used it again.
    const std::vector<int> pids = wrappers(signature_);
    for (auto pid = pids.rbegin(); pid != pids.rend(); ++pid) {
        if (!holds_socket(*pid, number)) continue;
        const std::string action =
            fmt::format("get descriptor {} (PMI_FD) from process {}, a wrapper that closed it", number, *pid);
        const Descriptor wrapper(static_cast<int>(syscall(SYS_pidfd_open, *pid, 0)), action);
        return {static_cast<int>(syscall(SYS_pidfd_getfd, wrapper.get(), number, 0)), action};
    }
    throw Error(ErrorClass::other, "descriptor {} (PMI_FD) is not open; a wrapper must pass it on", number);
}

int Seat::launcher_pid() const {
    const std::vector<int> pids = wrappers(signature_);
    return pids.empty() ? getppid() : parent_of(pids.back());
}

}  // namespace methane::pmi
