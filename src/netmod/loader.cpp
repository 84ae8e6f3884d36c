#include "netmod/loader.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <sstream>

#include "base/error.hpp"
#include "base/plugins.hpp"
#include "base/settings.hpp"
#include "config.h"
#include "netmod/environment.hpp"

namespace methane::netmod {
namespace {

namespace fs = std::filesystem;

bool is_built(const std::string& name) { return std::ranges::count(built(), name) > 0; }

std::string chosen_name() {
    return settings().netmod->empty() ? built().front() : lower_case(*settings().netmod);
}

[[noreturn]] void refuse(const std::string& name, std::string_view problem) {
    throw Error(ErrorClass::other, "the netmod \"{}\" {}; METHANE_NETMOD chooses among those built: {}", name,
                problem, METHANE_NETMODS);
}

std::optional<fs::path> plugin_in(const fs::path& folder, const std::string& name) {
    fs::path file = folder / ("netmod_" + name + ".so");
    std::error_code unreadable;
    if (folder.empty() || !fs::exists(file, unreadable)) return std::nullopt;
    return file;
}

std::optional<fs::path> users_plugin(const std::string& name) {
    return plugin_in(*settings().netmod_path, name);
}

const Netmod& open_plugin(const std::string& name, const fs::path& file) {
    const TemporaryVariables variables(loading_variables(name));
    const SignalsBlocked blocked;
    bypass_launchers_libraries(name);
    void* plugin = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    const void* table = plugin ? ::dlsym(plugin, "methane_netmod") : nullptr;
    if (!table) refuse(name, fmt::format("cannot be loaded ({})", ::dlerror()));
    return *static_cast<const Netmod*>(table);
}

#ifdef METHANE_DIRECT_NETMOD

const Netmod& load_built(const std::string& /*name*/) { return methane_netmod; }

#else

const Netmod& load_built(const std::string& name) {
    const std::optional<std::string> file = own_plugin("netmod_" + name + ".so");
    if (!file) refuse(name, fmt::format("has no plug-in in {}", plugin_folder()));
    return open_plugin(name, *file);
}

#endif

struct Entry {
    const char* name;
    bool present;
};

void require_all(const Netmod& table, std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
        if (!entry.present) refuse(table.name, fmt::format("lacks the entry {}", entry.name));
    }
}

void require_all_or_none(const Netmod& table, std::initializer_list<Entry> entries) {
    if (std::ranges::any_of(entries, &Entry::present)) require_all(table, entries);
}

const Netmod& chosen_plain() {
    static const Netmod& table = load(chosen_name());
    return table;
}

// Runs an entry in which the network library may start threads, or find that it has no network.
template <typename Start>
auto start_guarded(Start start) {
    const Netmod& table = chosen_plain();
    const SignalsBlocked blocked;
    try {
        return start(table);
    } catch (const std::exception& error) {
        refuse(table.name, fmt::format("cannot start ({})", error.what()));
    }
}

}  // namespace

std::vector<std::string> built() {
    std::istringstream names(METHANE_NETMODS);
    return {std::istream_iterator<std::string>(names), {}};
}

void check_choice() {
    const std::string name = chosen_name();
    if (!is_built(name) && !users_plugin(name)) refuse(name, "is unknown");
}

void check_table(const Netmod& table) {
    if (table.version != interface_version) {
        throw Error(ErrorClass::other, "the netmod was built for version {} of the interface, and this is {}",
                    table.version, interface_version);
    }
    if (!table.name) throw Error(ErrorClass::other, "the netmod's table has no name");
    require_all(table, {{"init", !!table.init},
                        {"finalize", !!table.finalize},
                        {"open_worker", !!table.open_worker},
                        {"close_worker", !!table.close_worker},
                        {"progress", !!table.progress},
                        {"address", !!table.address},
                        {"connect", !!table.connect},
                        {"expect_disconnects", !!table.expect_disconnects},
                        {"send_active", !!table.send_active}});
    require_all_or_none(table, {{"descriptor", !!table.descriptor}, {"arm", !!table.arm}});
    require_all_or_none(
        table, {{"receive_payload", !!table.receive_payload}, {"send_payload", !!table.send_payload}});
    require_all_or_none(table, {{"one_sided_support", !!table.one_sided_support},
                                {"open_region", !!table.open_region},
                                {"close_region", !!table.close_region},
                                {"pack_key", !!table.pack_key},
                                {"open_remote_region", !!table.open_remote_region},
                                {"close_remote_region", !!table.close_remote_region},
                                {"put", !!table.put},
                                {"get", !!table.get},
                                {"atomic", !!table.atomic},
                                {"flush_endpoint", !!table.flush_endpoint},
                                {"flush_worker", !!table.flush_worker}});
    require_all_or_none(table, {{"open_communicator", !!table.open_communicator},
                                {"close_communicator", !!table.close_communicator},
                                {"can_reduce", !!table.can_reduce},
                                {"start_collective", !!table.start_collective}});
}

const Netmod& load(const std::string& name) {
    const auto file = users_plugin(name);
    if (!file && !is_built(name)) refuse(name, "is unknown");
    const Netmod& table = file ? open_plugin(name, *file) : load_built(name);
    check_table(table);
    return table;
}

const Netmod& chosen() {
    static const Netmod guarded = [] {
        Netmod table = chosen_plain();
        table.init = [](const Setup& setup) {
            start_guarded([&](const Netmod& plain) { plain.init(setup); });
        };
        table.open_worker = [](const Upcalls& upcalls, Limits& limits) {
            return start_guarded([&](const Netmod& plain) { return plain.open_worker(upcalls, limits); });
        };
        return table;
    }();
    return guarded;
}

}  // namespace methane::netmod
