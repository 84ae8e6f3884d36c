#include "mpi/start_info.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "base/host.hpp"
#include "base/settings.hpp"
#include "mpi/comm.hpp"
#include "mpi/hints.hpp"
#include "mpi/runtime.hpp"

namespace methane {
namespace {

std::vector<std::string> own_command_line() {
    std::vector<std::string> words;
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
    return words;
}

}  // namespace

std::string_view name_of(ThreadLevel level) {
    constexpr std::string_view names[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                          "MPI_THREAD_MULTIPLE"};
    return names[static_cast<int>(level)];
}

void describe_start(Info& info, std::vector<std::string> command_line, std::size_t longest_value) {
    const auto set = [&](std::string_view key, std::string_view value) {
        if (!value.empty()) info.set(key, value.substr(0, longest_value));
    };

    if (command_line.empty()) command_line = own_command_line();
    if (!command_line.empty()) {
        set("command", command_line.front());
        set("argv", fmt::format("{}", fmt::join(command_line.begin() + 1, command_line.end(), " ")));
    }

    load_settings();
    set("mpi_initial_errhandler", *settings().initial_errhandler);
    set(memory_kinds_key, *settings().memory_alloc_kinds);
    set("host", host_name());
    set("arch", host_architecture());
    std::error_code ignored;
    set("wdir", std::filesystem::current_path(ignored).string());
}

void describe_job(Info& info) {
    info.set("maxprocs", std::to_string(Comm::world().size()));
    info.set("thread_level", name_of(runtime::thread_level()));
}

}  // namespace methane
