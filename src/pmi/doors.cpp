#include "pmi/doors.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/setting.hpp"
#include "pmi/escapes.hpp"

namespace methane::pmi {
namespace {

constexpr std::size_t most_network_doors = 8;
constexpr int stream = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;

socklen_t store(std::string_view address, sockaddr_storage& name) {
    return static_cast<socklen_t>(address.copy(reinterpret_cast<char*>(&name), sizeof name));
}

// The kernel picks a port or a name that `where` leaves open.
Door open_door(const sockaddr& where, socklen_t length) {
    constexpr std::string_view action = "listen for another of the job's processes";
    Descriptor listener(socket(where.sa_family, stream, 0), action);
    check_system(bind(listener.get(), &where, length), action);
    check_system(listen(listener.get(), SOMAXCONN), action);
    sockaddr_storage name{};
    length = sizeof name;
    check_system(getsockname(listener.get(), reinterpret_cast<sockaddr*>(&name), &length), action);
    return {std::move(listener), std::string(reinterpret_cast<const char*>(&name), length)};
}

bool is_usable(const ifaddrs& interface) {
    if (!interface.ifa_addr || !(interface.ifa_flags & IFF_RUNNING)) return false;
    if (interface.ifa_addr->sa_family != AF_INET6) return interface.ifa_addr->sa_family == AF_INET;
    return !IN6_IS_ADDR_LINKLOCAL(&reinterpret_cast<const sockaddr_in6*>(interface.ifa_addr)->sin6_addr);
}

bool is_named_by_user(std::string_view interface) {
    return std::ranges::any_of(std::array{"UCX_NET_DEVICES", "FI_TCP_IFACE"}, [&](const char* variable) {
        const char* const names = std::getenv(variable);
        return names && std::ranges::count(split_list(names, ','), interface) > 0;
    });
}

int preference_for(const ifaddrs& interface) {
    if (!is_usable(interface)) return 0;
    if (is_named_by_user(interface.ifa_name)) return 3;
    return interface.ifa_flags & IFF_LOOPBACK ? 1 : 2;
}

}  // namespace

Door open_local_door() {
    const sockaddr unnamed{.sa_family = AF_UNIX, .sa_data = {}};
    return open_door(unnamed, sizeof(sa_family_t));
}

std::string address_of_mpiexec(int pid) {
    const sa_family_t family = AF_UNIX;
    return std::string(reinterpret_cast<const char*>(&family), sizeof family) + '\0' +
           fmt::format("methane/mpiexec/{}", pid);
}

Descriptor listen_at(std::string_view address) try {
    sockaddr_storage name{};
    const socklen_t length = store(address, name);
    return open_door(reinterpret_cast<const sockaddr&>(name), length).listener;
} catch (const Error&) {
    return {};
}

std::vector<Door> open_network_doors() {
    ifaddrs* first = nullptr;
    check_system(getifaddrs(&first), "list the network interfaces");
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
    int best = 1;
    for (const ifaddrs* next = first; next; next = next->ifa_next)
        best = std::max(best, preference_for(*next));

    std::vector<Door> doors;
    for (const ifaddrs* next = first; next && doors.size() < most_network_doors; next = next->ifa_next) {
        if (preference_for(*next) != best) continue;
        const sockaddr& address = *next->ifa_addr;
        try {
            doors.push_back(open_door(
                address, address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6)));
        } catch (const Error&) {  // an IPv6 address is listed before it can be used
            continue;
        }
    }
    return doors;
}

std::string addresses_of(const std::vector<Door>& doors) {
    std::string list;
    for (const Door& door : doors) list += to_hex(door.address) + ',';
    return list;
}

Descriptor knock(std::string_view address) {
    sockaddr_storage name{};
    const socklen_t length = store(address, name);
    const int number = socket(name.ss_family, stream, 0);
    if (number < 0) return {};
    Descriptor connection(number, {});
    if (connect(number, reinterpret_cast<const sockaddr*>(&name), length) < 0 && errno != EINPROGRESS)
        return {};
    return connection;
}

// A Unix socket refuses TCP's options, and needs none.
void break_after_silence(int socket, int seconds) {
    const auto set = [&](int level, int option, int value) {
        setsockopt(socket, level, option, &value, sizeof value);
    };
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, std::max(1, seconds / 4));
    set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(1, seconds / 10));
    set(IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * seconds);
}

}  // namespace methane::pmi
