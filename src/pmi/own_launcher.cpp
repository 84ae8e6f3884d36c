#include "pmi/own_launcher.hpp"

#include <spawn.h>
#include <sys/socket.h>

#include <filesystem>
#include <mutex>

#include "base/plugins.hpp"
#include "pmi/wire_client.hpp"

namespace methane::pmi {
namespace {

namespace fs = std::filesystem;

struct OwnLauncher {
    std::mutex mutex;
    std::unique_ptr<Client> client;
};

OwnLauncher& own() {
    static auto* const instance = new OwnLauncher;
    return *instance;
}

// From the library's own place: an installed tree can be moved, and PATH may have another MPI's.
std::string find_mpiexec() {
    const fs::path home = library_folder();
    const fs::path in_build_tree = home / "../mpiexec";
    return home.filename() == ".libs" ? in_build_tree : home / METHANE_LIB_TO_BIN / "mpiexec";
}

Descriptor start_mpiexec() {
    constexpr std::string_view action = "make a socket for mpiexec";
    int ends[2];
    check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), action);
    Descriptor ours(ends[0], action);
    const Descriptor theirs(ends[1], action);

    std::string program = find_mpiexec(), option(serve_parent_option);
    char* const arguments[] = {program.data(), option.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), parent_socket);
    posix_spawn_file_actions_addclosefrom_np(&actions, parent_socket + 1);
    pid_t id = 0;
    const int failure = posix_spawn(&id, program.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw_system_error("run " + program, failure);
    return ours;
}

}  // namespace

Client& spawning_client() {
    if (client().has_launcher()) return client();
    const std::lock_guard guard(own().mutex);
    if (!own().client) own().client = connect_to_launcher(start_mpiexec(), 0, 1);
    return *own().client;
}

void leave_own_launcher() {
    const std::lock_guard guard(own().mutex);
    if (const std::unique_ptr<Client> leaving = std::move(own().client)) leaving->finalize();
}

}  // namespace methane::pmi
