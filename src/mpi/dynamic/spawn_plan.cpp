#include "mpi/dynamic/spawn_plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "base/constants.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/settings.hpp"
#include "pmi/program_search.hpp"
#include "pmi/traces.hpp"

namespace methane {
namespace {

namespace fs = std::filesystem;

// As split_list(), for a text that does not outlast the result.
std::vector<std::string> parts_of(std::string_view text, char separator) {
    const std::vector<std::string_view> parts = split_list(text, separator);
    return {parts.begin(), parts.end()};
}

// Of "a", "a:b" or "a:b:step". Negative if it allows none up to `most`.
Count largest_in_triplet(const std::string& triplet, Count most, std::string_view source) {
    std::vector<Count> numbers;
    const std::vector<std::string> parts = parts_of(triplet, ':');
    for (const std::string& part : parts)
        if (const auto number = Number{.least = -INT32_MAX, .most = INT32_MAX}.parse(part))
            numbers.push_back(*number);
    const bool is_well_formed = !numbers.empty() && numbers.size() == parts.size() && numbers.size() <= 3;
    if (!is_well_formed || (numbers.size() == 3 && numbers[2] == 0))
        throw Error(ErrorClass::info_value, "\"{}\" in {} is not a, a:b or a:b:step", triplet, source);
    const Count first = numbers[0], last = numbers[numbers.size() > 1 ? 1 : 0];
    const Count step = numbers.size() > 2 ? numbers[2] : 1;
    if (step > 0)
        return std::min(last, most) < first ? -1 : first + (std::min(last, most) - first) / step * step;
    const Count largest = first - std::max<Count>(0, (first - most - step - 1) / -step) * -step;
    return largest < last ? -1 : largest;
}

std::string value_of(const SpawnCommand& command, const std::string& key) {
    const auto entry = command.info.find(key);
    return entry == command.info.end() ? std::string() : entry->second;
}

void require_this_machine(const SpawnCommand& command) {
    const auto short_name = [](const std::string& name) {
        return lower_case(name.substr(0, name.find_first_of(".:")));
    };
    for (const std::string& host : parts_of(value_of(command, "host"), ',')) {
        if (short_name(host) == short_name(host_name()) || short_name(host) == "localhost" ||
            short_name(host) == "127")
            continue;
        throw Error(ErrorClass::spawn,
                    "cannot start ranks on \"{}\", as this job's launcher has only {}; start the job with "
                    "mpiexec -hosts",
                    host, host_name());
    }
    const std::string architecture = value_of(command, "arch");
    if (!architecture.empty() && architecture != host_architecture())
        throw Error(ErrorClass::spawn, "the info key \"arch\" asks for {}, and this machine is {}",
                    architecture, host_architecture());
}

std::string find_program(const SpawnCommand& command, const std::string& directory) {
    const std::string& name = command.words.front();
    const std::string given_folders = value_of(command, "path");
    const char* const path = std::getenv("PATH");
    const auto found =
        pmi::ProgramSearch{given_folders, path ? path : pmi::path_when_unset, directory}.find(name);
    if (found.file.empty())
        throw Error(ErrorClass::spawn, "cannot run \"{}\": {}", name, std::strerror(found.error_number));
    return found.file;
}

void add_variable(pmi::Dictionary& environment, std::string_view entry) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string_view::npos)
        environment[std::string(entry.substr(0, equals))] = entry.substr(equals + 1);
}

// An info key that is a setting of the children. Without the key they get the default, not their parent's.
template <typename Format>
void pass_on(const SpawnCommand& command, const char* key, const SettingOf<Format>& setting,
             pmi::Dictionary& environment) {
    const std::string value = value_of(command, key);
    if (!value.empty() && !setting.takes(value))
        throw Error(ErrorClass::info_value, "the info key \"{}\" cannot be \"{}\"; it takes {}", key, value,
                    setting.valid_values());
    if (!value.empty() || !setting.is_default()) environment[setting.name()] = value;
}

// Other launchers take only short requests, and give the new ranks the environment of the first job.
pmi::Dictionary environment_for(const SpawnCommand& command, bool is_local) {
    pmi::Dictionary environment;
    for (char** entry = environ; entry && *entry; ++entry) {
        const std::string_view text = *entry;
        if (is_local || text.starts_with("METHANE_") || text.starts_with("LD_"))
            add_variable(environment, text);
    }
    pass_on(command, "mpi_initial_errhandler", settings().initial_errhandler, environment);
    pass_on(command, "mpi_memory_alloc_kinds", settings().memory_alloc_kinds, environment);
    for (const std::string& line : parts_of(value_of(command, "env"), '\n')) add_variable(environment, line);
    std::erase_if(environment, [](const auto& entry) { return pmi::is_launcher_variable(entry.first); });
    return environment;
}

}  // namespace

int soft_count(std::string_view allowed, int most, std::string_view source) {
    Count largest = -1;
    for (const std::string& triplet : parts_of(allowed, ','))
        largest = std::max(largest, largest_in_triplet(triplet, most, source));
    if (largest < 0)
        throw Error(ErrorClass::spawn, "{} is \"{}\", which allows no count up to {}", source, allowed, most);
    return static_cast<int>(largest);
}

SpawnCommand resolve_command(SpawnCommand command, bool is_local) {
    if (command.info.contains("soft")) command.ranks = soft_count(command.info["soft"], command.ranks);
    if (is_local) require_this_machine(command);
    command.environment = environment_for(command, is_local);

    std::error_code failure;
    const fs::path directory = fs::current_path(failure) / value_of(command, "wdir");
    command.info["wdir"] = directory;
    // Another host may have files that this one lacks.
    const bool may_run_elsewhere = !is_local && command.info.contains("host");
    try {
        if (!fs::is_directory(directory, failure))
            throw Error(ErrorClass::spawn, "the working directory \"{}\" does not exist", directory.string());
        command.words.front() = find_program(command, directory);
    } catch (const Error&) {
        if (!may_run_elsewhere) throw;
    }
    return command;
}

}  // namespace methane
