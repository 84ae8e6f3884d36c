#include "base/own_user.hpp"

#include <sys/socket.h>

#include <csignal>

namespace methane {

// A user namespace shows all the users that it does not map as one, which may include this process's. Then
// only the right to send a signal tells them apart.
bool leads_to_own_user(const Descriptor& connection) {
    constexpr uid_t unmapped_user = 65534;
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid())
        return false;
    return peer.uid != unmapped_user || (peer.pid > 0 && kill(peer.pid, 0) == 0);
}

}  // namespace methane
