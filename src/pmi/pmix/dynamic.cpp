#include "pmi/pmix/dynamic.hpp"

#include <unistd.h>

#include <deque>

#include "pmi/escapes.hpp"
#include "pmi/pmix/values.hpp"

namespace methane::pmi::pmix {
namespace {

// PMIx cannot publish in a job that does not exist yet, so the parent's values travel in the environment.
std::string variable_for(std::string_view key) { return "PMI_PARENT_" + to_hex(key); }

// The request has the library's own settings. PMIx has room for those of the network too.
bool is_passed_on(std::string_view entry) { return entry.starts_with("UCX_") || entry.starts_with("FI_"); }

std::vector<std::string> environment_for(const SpawnRequest::Command& command, const Dictionary& values) {
    Dictionary variables = command.environment;
    for (const auto& [key, value] : values) variables[variable_for(key)] = escaped(value);
    for (char** next = environ; next && *next; ++next) {
        const std::string_view entry = *next, name = entry.substr(0, entry.find('='));
        if (is_passed_on(entry) && name != entry) variables.emplace(name, entry.substr(name.size() + 1));
    }
    std::vector<std::string> entries;
    entries.reserve(variables.size());
    for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

// Owns what a pmix_app_t points to.
class Application {
public:
    Application(const SpawnRequest::Command& command, const Dictionary& values)
        : words_(command.words), environment_(environment_for(command, values)), ranks_(command.ranks) {
        for (const auto& [key, value] : command.info) {
            if (key == "wdir") directory_ = value;
            if (key == "host" || key == "hosts") directives_.add(PMIX_HOST, value);
            if (key == "hostfile") directives_.add(PMIX_HOSTFILE, value);
        }
    }

    pmix_app_t description() {
        pmix_app_t application{};
        application.argv = words_.data();
        application.cmd = application.argv[0];
        application.env = environment_.data();
        application.cwd = directory_.empty() ? nullptr : directory_.data();
        application.maxprocs = ranks_;
        application.info = directives_.data();
        application.ninfo = directives_.size();
        return application;
    }

private:
    Strings words_, environment_;
    int ranks_;
    std::string directory_;
    Directives directives_;
};

std::string key_for(std::string_view service) {
    std::string key = "methane.service." + escaped(service);
    if (key.size() > PMIX_MAX_KEYLEN)
        throw Error(ErrorClass::service, "the service \"{:.100}\" needs {} bytes; PMIx takes {}", service,
                    key.size(), PMIX_MAX_KEYLEN);
    return key;
}

}  // namespace

void spawn(const SpawnRequest& request) {
    std::deque<Application> owners;
    std::vector<pmix_app_t> applications;
    applications.reserve(request.commands.size());
    for (const SpawnRequest::Command& command : request.commands)
        applications.push_back(owners.emplace_back(command, request.values).description());
    pmix_nspace_t new_job{};
    check(PMIx_Spawn(nullptr, 0, applications.data(), applications.size(), new_job), "spawn the processes",
          ErrorClass::spawn);
}

std::string value_from_parent(std::string_view key) {
    if (const char* const value = std::getenv(variable_for(key).c_str())) return unescaped(value);
    throw Error(ErrorClass::other, "no parent has published \"{}\"", key);
}

// Servers differ on whether a second publication, or the removal of an unknown name, is an error.
bool publish_name(std::string_view service, std::string_view port) {
    if (look_up_name(service)) return false;
    Directives entry;
    entry.add(key_for(service).c_str(), escaped(port));
    const pmix_status_t status = PMIx_Publish(entry.data(), entry.size());
    if (status == PMIX_ERR_NOT_SUPPORTED)
        throw Error(ErrorClass::service, "this launcher has no name service; srun has one with --mpi=pmi2");
    return succeeded(status);
}

std::optional<std::string> look_up_name(std::string_view service) {
    pmix_pdata_t entry{};
    key_for(service).copy(entry.key, PMIX_MAX_KEYLEN);
    std::optional<std::string> port;
    if (succeeded(PMIx_Lookup(&entry, 1, nullptr, 0)) && entry.value.type == PMIX_STRING)
        port = unescaped(entry.value.data.string);
    PMIx_Value_destruct(&entry.value);
    return port;
}

bool unpublish_name(std::string_view service) {
    Strings keys({key_for(service)});
    return look_up_name(service) && succeeded(PMIx_Unpublish(keys.data(), nullptr, 0));
}

}  // namespace methane::pmi::pmix
