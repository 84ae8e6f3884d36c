#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>
#include <string>

namespace methane::test {

// Those of all the sockets that this process has open.
inline void size_tcp_buffers(int bytes) {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        const int descriptor = std::stoi(entry.path().filename());
        int protocol = 0;
        socklen_t length = sizeof protocol;
        getsockopt(descriptor, SOL_SOCKET, SO_PROTOCOL, &protocol, &length);
        if (protocol != IPPROTO_TCP) continue;
        for (const int buffer : {SO_SNDBUF, SO_RCVBUF})
            setsockopt(descriptor, SOL_SOCKET, buffer, &bytes, sizeof bytes);
    }
}

}  // namespace methane::test
