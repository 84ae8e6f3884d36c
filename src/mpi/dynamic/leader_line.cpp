#include "mpi/dynamic/leader_line.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "base/fields.hpp"
#include "device/other_jobs.hpp"

namespace methane {
namespace {

struct Header {
    static constexpr std::uint32_t this_version = 0x4d657402, longest_message = 1 << 30;

    std::uint32_t version, length;
};

// How many bytes a call of send or recv has moved.
std::size_t moved_by(ssize_t result) {
    if (result > 0) return static_cast<std::size_t>(result);
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    throw Error(ErrorClass::port, "the connection to the other side is lost: {}",
                result == 0 ? "it has hung up" : std::strerror(errno));
}

std::size_t expected_size(std::string_view received) {
    if (received.size() < sizeof(Header)) return sizeof(Header);
    const auto header = read_field<Header>(received.substr(0, sizeof(Header)));
    if (header.version != Header::this_version || header.length > Header::longest_message)
        throw Error(ErrorClass::port, "the other side of the connection is not this version of Methane");
    return sizeof(Header) + header.length;
}

// Memory grows with what arrives, not with what the header claims.
void receive_some(int socket, std::string& received, std::size_t missing) {
    const std::size_t before = received.size(), room = std::min<std::size_t>(missing, 64 * kibibyte);
    received.resize(before + room);
    received.resize(before + moved_by(recv(socket, received.data() + before, room, MSG_DONTWAIT)));
}

}  // namespace

std::string swap_over_socket(int socket, std::string_view ours, Clock::time_point deadline) {
    const std::string message =
        field_of(Header{Header::this_version, static_cast<std::uint32_t>(ours.size())}).append(ours);
    std::string_view unsent = message;
    std::string received;
    for (std::size_t missing = 0;
         (missing = expected_size(received) - received.size()) > 0 || !unsent.empty();) {
        pollfd watched{socket,
                       static_cast<short>((missing > 0 ? POLLIN : 0) | (unsent.empty() ? 0 : POLLOUT)), 0};
        if (!device::wait_for_descriptors({&watched, 1}, deadline))
            throw Error(ErrorClass::port, "the other side of the connection has stopped answering");
        if (!unsent.empty())
            unsent.remove_prefix(
                moved_by(send(socket, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL)));
        if (missing > 0) receive_some(socket, received, missing);
    }
    return received.substr(sizeof(Header));
}

}  // namespace methane
