#include "shm/handover.hpp"

#include <algorithm>
#include <cstring>

namespace methane::shm {
namespace {

bool is_same_user(const Descriptor& connection) {
    ucred peer{};
    socklen_t size = sizeof peer;
    check_system(getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size),
                 "identify a local rank");
    return peer.uid == geteuid();
}

// A one-byte message with room for one descriptor.
struct FileMessage {
    FileMessage() {
        message.msg_iov = &body;
        message.msg_iovlen = 1;
        message.msg_control = control;
        message.msg_controllen = sizeof control;
    }
    FileMessage(const FileMessage&) = delete;

    char byte = 0;
    iovec body{&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr message{};
};

}  // namespace

Handover::Handover() : listener_(open_local_socket(SOCK_STREAM)), name_(bind_to_fresh_name(listener_)) {
    check_system(listen(listener_.get(), SOMAXCONN), "listen for this machine's ranks");
}

std::string Handover::address() const {
    return {reinterpret_cast<const char*>(&name_.address), name_.length};
}

void Handover::serve(const Descriptor& file, int takers) const {
    FileMessage offer;
    cmsghdr* rights = CMSG_FIRSTHDR(&offer.message);
    *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int number = file.get();
    std::memcpy(CMSG_DATA(rights), &number, sizeof number);

    while (takers > 0) {
        const Descriptor taker(
            static_cast<int>(TEMP_FAILURE_RETRY(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC))),
            "accept a local rank");
        if (!is_same_user(taker)) continue;
        check_system(TEMP_FAILURE_RETRY(sendmsg(taker.get(), &offer.message, MSG_NOSIGNAL)),
                     "pass shared memory to a local rank");
        --takers;
    }
}

Descriptor fetch_file(const std::string& address) {
    constexpr std::string_view action =
        "get shared memory from this machine's first rank (METHANE_SHM=off does without)";
    SocketName name;
    name.length = std::min<socklen_t>(address.size(), sizeof name.address);
    std::memcpy(&name.address, address.data(), name.length);
    const Descriptor connection = open_local_socket(SOCK_STREAM);
    check_system(TEMP_FAILURE_RETRY(connect(connection.get(), name.generic(), name.length)), action);
    if (!is_same_user(connection)) throw_system_error(action, EACCES);

    FileMessage reply;
    check_system(TEMP_FAILURE_RETRY(recvmsg(connection.get(), &reply.message, MSG_CMSG_CLOEXEC)), action);
    const cmsghdr* rights = CMSG_FIRSTHDR(&reply.message);
    if (!rights) throw_system_error(action, reply.message.msg_flags & MSG_CTRUNC ? EMFILE : ECONNRESET);
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    return {number, action};
}

}  // namespace methane::shm
