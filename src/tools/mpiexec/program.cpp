#include "tools/mpiexec/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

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

// A bare name is looked for in PATH first. Any name is then looked for from where mpiexec runs, as the user
// typed it, and last from where the ranks will run.
std::string find_program(const std::string& name, std::string_view search_path, const fs::path& directory) {
    std::vector<fs::path> folders;
    while (name.find('/') == std::string::npos && !search_path.empty()) {
        const std::string_view folder = search_path.substr(0, search_path.find(':'));
        folders.emplace_back(folder);
        search_path.remove_prefix(std::min(folder.size() + 1, search_path.size()));
    }
    folders.emplace_back();
    folders.push_back(directory);

    int failure = ENOENT;
    for (const fs::path& folder : folders) {
        const fs::path candidate = folder / name;
        if (access(candidate.c_str(), F_OK) < 0) continue;
        failure = fs::is_directory(candidate) ? EISDIR : EACCES;
        if (failure != EISDIR && access(candidate.c_str(), X_OK) == 0) return fs::absolute(candidate);
    }
    throw StartFailure::cannot_run(name, failure);
}

}  // namespace

StartFailure StartFailure::cannot_run(const std::string& program, int error_number) {
    constexpr int not_found = 127, not_runnable = 126;
    return {fmt::format("cannot run {}: {}", program, std::strerror(error_number)),
            error_number == ENOENT ? not_found : not_runnable};
}

Program::Program(const Application& application) : arguments(application.command) {
    Environment variables = environment_of(application);
    if (application.directory) variables["PWD"] = directory = checked_directory(*application.directory);
    const auto search_path = variables.find("PATH");
    file = find_program(arguments.front(),
                        search_path == variables.end() ? "/bin:/usr/bin" : search_path->second, directory);
    for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
}

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace methane::mpiexec
