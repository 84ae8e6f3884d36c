#include "shm/doorbell.hpp"

#include <fcntl.h>

namespace methane::shm {

Doorbell::Doorbell(Button& own, const Doorbell* same) : own_(own) {
    if (!same) {
        reopen();
        return;
    }
    socket_ = {fcntl(same->descriptor(), F_DUPFD_CLOEXEC, 0), "copy a socket"};
    own_.name = same->own_.name;
}

void Doorbell::reopen() {
    socket_ = open_local_socket(SOCK_DGRAM | SOCK_NONBLOCK);
    own_.name = bind_to_fresh_name(socket_);
}

bool Doorbell::has_owner(const Button& button) try {
    const Descriptor probe = open_local_socket(SOCK_DGRAM);
    return connect(probe.get(), button.name.generic(), button.name.length) == 0 || errno != ECONNREFUSED;
} catch (const Error&) {  // out of descriptors, so there is no telling
    return true;
}

void Doorbell::silence() const {
    constexpr int most_rings = 16;  // any more just cause another early wake-up
    mmsghdr rings[most_rings] = {};
    recvmmsg(socket_.get(), rings, most_rings, 0, nullptr);
}

void Doorbell::ring(Button& other) const {
    if (!other.wanted.exchange(false)) return;
    const auto send_from = [&](const Descriptor& socket) {
        return sendto(socket.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL, other.name.generic(),
                      other.name.length);
    };
    // Unread datagrams count against the sender's buffer, which a few hundred sleepers can fill.
    if (send_from(socket_) >= 0 || errno != EAGAIN) return;
    try {
        send_from(open_local_socket(SOCK_DGRAM));
    } catch (const Error&) {  // out of descriptors; the other's nap ends by itself
    }
}

}  // namespace methane::shm
