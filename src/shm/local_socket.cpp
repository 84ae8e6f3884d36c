#include "shm/local_socket.hpp"

namespace methane::shm {

Descriptor open_local_socket(int type) {
    return {socket(AF_UNIX, type | SOCK_CLOEXEC, 0), "open a Unix socket"};
}

SocketName bind_to_fresh_name(const Descriptor& socket) {
    SocketName name;
    name.address.sun_family = AF_UNIX;
    check_system(bind(socket.get(), name.generic(), sizeof(sa_family_t)), "name a Unix socket");
    check_system(getsockname(socket.get(), reinterpret_cast<sockaddr*>(&name.address), &name.length),
                 "read a Unix socket's name");
    return name;
}

}  // namespace methane::shm
