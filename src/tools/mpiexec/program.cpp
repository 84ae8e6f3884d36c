#include "tools/mpiexec/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/host.hpp"
#include "pmi/program_search.hpp"
#include "pmi/traces.hpp"

namespace methane::mpiexec {
namespace {

namespace fs = std::filesystem;

Environment environment_of(const Application& application) {
    Environment environment = application.environment;
    for (char** entry = environ; *entry; ++entry)
        if (const char* const equals = std::strchr(*entry, '='))
            environment.try_emplace(std::string(*entry, equals - *entry), equals + 1);
    // What an outer launcher has set says nothing about this job's ranks.
    std::erase_if(environment, [](const auto& entry) { return pmi::is_launcher_variable(entry.first); });
    return environment;
}

fs::path checked_directory(const std::string& name) {
    std::error_code failure;
    fs::path directory = fs::canonical(name, failure);
    if (!failure && !fs::is_directory(directory)) failure = make_error_code(std::errc::not_a_directory);
    if (failure) throw StartFailure(fmt::format("cannot change to {}: {}", name, failure.message()), 1);
    return directory;
}

}  // namespace

StartFailure StartFailure::cannot_run(const std::string& program, int error_number) {
    constexpr int not_found = 127, not_runnable = 126;
    return {fmt::format("cannot run {}: {}", program, std::strerror(error_number)),
            error_number == ENOENT ? not_found : not_runnable};
}

Program::Program(const Application& application) : arguments(application.command) {
    if (!application.architecture.empty() && application.architecture != host_architecture())
        throw StartFailure(fmt::format("-arch asks for {}, and this machine is {}", application.architecture,
                                       host_architecture()),
                           1);
    Environment variables = environment_of(application);
    if (application.directory) variables["PWD"] = directory = checked_directory(*application.directory);
    const std::string path_variable = variables.contains("PATH") ? variables["PATH"] : pmi::path_when_unset;
    const auto found =
        pmi::ProgramSearch{application.search_path, path_variable, directory}.find(arguments.front());
    if (found.file.empty()) throw StartFailure::cannot_run(arguments.front(), found.error_number);
    file = found.file;
    // Programs such as Python find their own files by this name, from the rank's directory or its PATH.
    const bool is_relative = arguments.front().find('/') != std::string::npos && application.directory;
    if (is_relative || !application.search_path.empty()) arguments.front() = file;
    for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
}

pmi::SpawnRequest::Command command_of(const Application& application) {
    pmi::SpawnRequest::Command command{application.command, application.ranks, {}, application.environment};
    if (application.directory) command.info["wdir"] = *application.directory;
    if (!application.search_path.empty()) command.info["path"] = application.search_path;
    if (!application.architecture.empty()) command.info["arch"] = application.architecture;
    return command;
}

Application application_of(const pmi::SpawnRequest::Command& command) {
    Application application;
    application.ranks = command.ranks;
    application.command = command.words;
    application.environment = command.environment;
    if (command.info.contains("wdir")) application.directory = command.info.at("wdir");
    if (command.info.contains("path")) application.search_path = command.info.at("path");
    if (command.info.contains("arch")) application.architecture = command.info.at("arch");
    return application;
}

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace methane::mpiexec
