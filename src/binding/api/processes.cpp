#include "binding/api/processes.hpp"

#include <sys/socket.h>

#include <charconv>

#include "base/settings.hpp"
#include "binding/api/abi.hpp"
#include "binding/api/communicators.hpp"
#include "mpi/dynamic/connection.hpp"
#include "mpi/dynamic/name_service.hpp"
#include "mpi/dynamic/port.hpp"
#include "mpi/dynamic/spawn.hpp"
#include "mpi/hints.hpp"

namespace methane::api {
namespace {

void check_root(const Comm& comm, int root) {
    comm.require_intra();
    checked_member(comm, root, "root", ErrorClass::root);
}

SpawnCommand command_of(const char* program, char** argv, int maxprocs, const Info* info) {
    if (!program) throw_null("command");
    require_not_negative(maxprocs, "maxprocs");
    SpawnCommand command;
    command.words.emplace_back(program);
    for (; argv && *argv; ++argv) command.words.emplace_back(*argv);
    command.ranks = maxprocs;
    if (info)
        for (const Info::Entry& entry : info->entries()) command.info[entry.key] = entry.value;
    return command;
}

Ref<Comm> spawn_and_report(Comm& comm, int root, int* errcodes,
                           const std::function<std::vector<SpawnCommand>()>& read_commands) {
    check_root(comm, root);
    std::vector<bool> started;
    const auto report = [&](const char* reason) {
        if (!errcodes) return;
        const int failure = abi::error_code(Error(ErrorClass::spawn, "{}", reason));
        for (std::size_t index = 0; index < started.size(); ++index)
            errcodes[index] = started[index] ? 0 : failure;
    };
    try {
        Ref<Comm> children = spawn(comm, root, read_commands, started);
        report("the info key \"soft\" left this process out");
        return children;
    } catch (const Error& error) {
        report(error.what());
        throw;
    }
}

std::optional<Clock::duration> timeout_in(const Info* info) {
    const std::optional<std::string> text = hint_in(info, "timeout");
    if (!text) return std::nullopt;
    constexpr double longest = 1e9;
    double seconds = -1;
    const char* const end = text->data() + text->size();
    if (std::from_chars(text->data() + text->starts_with('+'), end, seconds).ptr != end || !(seconds >= 0))
        throw Error(ErrorClass::info_value, "\"{}\" in the info key \"timeout\" is not a number of seconds",
                    *text);
    if (seconds == 0) return std::nullopt;
    return std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(std::min(seconds, longest)));
}

std::string_view checked_port(const char* port_name) {
    if (!port_name) throw Error(ErrorClass::port, "the port name is a null pointer");
    return port_name;
}

}  // namespace

void comm_spawn(const char* command, char** argv, int maxprocs, const Info* info, int root, Comm& comm,
                Ref<Comm>& intercomm, int* errcodes) {
    intercomm = spawn_and_report(comm, root, errcodes,
                                 [&] { return std::vector{command_of(command, argv, maxprocs, info)}; });
}

void comm_spawn_multiple(int count, char** commands, char*** argvs, const int* maxprocs, Array<Info*> infos,
                         int root, Comm& comm, Ref<Comm>& intercomm, int* errcodes) {
    intercomm = spawn_and_report(comm, root, errcodes, [&] {
        if (count < 1) throw Error(ErrorClass::arg, "count is {}; there must be a command", count);
        require_array(commands, count, "array_of_commands");
        require_array(maxprocs, count, "array_of_maxprocs");
        std::vector<SpawnCommand> all(count);
        for (int index = 0; index < count; ++index)
            all[index] = command_of(commands[index], argvs ? argvs[index] : nullptr, maxprocs[index],
                                    infos.is_null() ? nullptr : infos[index]);
        return all;
    });
}

void open_port(const Info* info, std::string& port_name) {
    Port::Tcp tcp;
    tcp.address = hint_in(info, "ip_address").value_or("");
    if (const std::optional<std::string> text = hint_in(info, "ip_port")) {
        const auto number = Number{.most = UINT16_MAX}.parse(*text);
        if (!number)
            throw Error(ErrorClass::info_value, "\"{}\" in the info key \"ip_port\" is no TCP port", *text);
        tcp.port = static_cast<std::uint16_t>(*number);
    }
    port_name = methane::open_port(tcp);
}

void close_port(std::string_view port_name) { methane::close_port(port_name); }

void comm_accept(const char* port_name, const Info* info, int root, Comm& comm, Ref<Comm>& intercomm) {
    check_root(comm, root);
    const auto accept = [&] {
        const std::optional<Clock::duration> timeout = timeout_in(info);
        Descriptor caller = find_port(checked_port(port_name))
                                ->accept(timeout ? Clock::now() + *timeout : Clock::time_point::max());
        if (!caller) throw Error(ErrorClass::port, "nobody has connected within the info key \"timeout\"");
        return caller;
    };
    intercomm = connect_over_socket(comm, root, accept, true);
}

void comm_connect(const char* port_name, const Info* info, int root, Comm& comm, Ref<Comm>& intercomm) {
    check_root(comm, root);
    const auto call = [&] {
        return call_port(PortName::parse(checked_port(port_name)),
                         timeout_in(info).value_or(std::chrono::seconds(*settings().connect_timeout)));
    };
    intercomm = connect_over_socket(comm, root, call, false);
}

void comm_join(int socket, Ref<Comm>& intercomm) {
    int type = 0;
    socklen_t type_size = sizeof type;
    sockaddr_storage peer{};
    socklen_t peer_size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &type_size) < 0 || type != SOCK_STREAM ||
        getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) < 0)
        throw Error(ErrorClass::arg, "descriptor {} is not a connected stream socket", socket);
    intercomm = join_over_socket(socket);
}

void publish_name(std::string_view service_name, const Info* /*info*/, std::string_view port_name) {
    methane::publish_name(service_name, port_name);
}

void unpublish_name(std::string_view service_name, const Info* /*info*/, std::string_view port_name) {
    methane::unpublish_name(service_name, port_name);
}

void lookup_name(std::string_view service_name, const Info* /*info*/, std::string& port_name) {
    port_name = look_up_name(service_name);
}

}  // namespace methane::api
