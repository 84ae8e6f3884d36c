#include "tools/mpiexec/remote_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <thread>

#include "base/constants.hpp"
#include "base/setting.hpp"
#include "pmi/doors.hpp"
#include "pmi/escapes.hpp"
#include "pmi/wire.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {
namespace {

constexpr std::size_t through_hydra = 32 * kibibyte;
// The caller must outwait a stranger who has come first and says nothing.
constexpr int seconds_to_connect = 5, seconds_for_password = 2, seconds_for_answer = 30;

using Block = std::array<char, 64 * kibibyte>;

// Empty at the end. The descriptor may be nonblocking.
std::string_view read_some(int from, Block& block, std::size_t most = SIZE_MAX) {
    pollfd readable{from, POLLIN, 0};
    poll(&readable, 1, -1);
    const ssize_t count = read(from, block.data(), std::min(block.size(), most));
    if (count < 0 && errno == EBADF) return {};  // nohup leaves it open for writing only
    return {block.data(), static_cast<std::size_t>(check_system(count, "read it"))};
}

// False if nobody listens any more.
bool says(const Descriptor& to, std::string_view bytes) try {
    to.write_all(bytes, "pass it on");
    return true;
} catch (const Error&) {
    return false;
}

// Returns whether it has copied `most` bytes: it stops early at the end of the data, or without a reader.
bool copy(int from, const Descriptor& to, std::size_t most = SIZE_MAX) {
    for (Block block; most > 0;) {
        const std::string_view bytes = read_some(from, block, most);
        if (bytes.empty() || !says(to, bytes)) return false;
        most -= bytes.size();
    }
    return true;
}

bool hears(const Descriptor& socket, std::string_view word, int seconds) {
    const timeval patience{seconds, 0};
    setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    std::string heard(word.size(), '\0');
    return recv(socket.get(), heard.data(), heard.size(), MSG_WAITALL) == std::ssize(word) && heard == word;
}

Descriptor admit(const std::vector<pmi::Door>& doors, const pmi::Message& card) {
    Descriptor admitted;
    for (Poller poller; !admitted; poller.wait()) {
        for (const pmi::Door& door : doors)
            poller.when_readable(door.listener.get(), [&] {
                const int number = accept4(door.listener.get(), nullptr, nullptr, SOCK_CLOEXEC);
                if (number < 0) return;
                Descriptor caller(number, {});
                if (hears(caller, card.text("password"), seconds_for_password) &&
                    says(caller, card.text("answer")))
                    admitted = std::move(caller);
            });
    }
    return admitted;
}

Descriptor call(const pmi::Message& card) {
    for (const std::string_view address : split_list(card.text("doors"), ',')) {
        Descriptor socket = pmi::knock(pmi::from_hex(address));
        pollfd connected{socket.get(), POLLOUT, 0};
        if (socket && poll(&connected, 1, 1000 * seconds_to_connect) > 0 &&
            fcntl(socket.get(), F_SETFL, 0) == 0 && says(socket, card.text("password")) &&
            hears(socket, card.text("answer"), seconds_for_answer))
            return socket;
    }
    throw Error(ErrorClass::other,
                "more than {} KiB need a TCP connection to mpiexec's host, which does not answer. What to "
                "try: have the program read a file",
                through_hydra / kibibyte);
}

// `to` leads to Hydra, and then straight to the rank's parent.
void send_all(Descriptor& to) {
    if (!copy(STDIN_FILENO, to, through_hydra)) return;
    std::vector<pmi::Door> doors = pmi::open_network_doors();
    const pmi::Message card(fmt::format("password={} answer={} doors={}", pmi::new_job_name(),
                                        pmi::new_job_name(), pmi::addresses_of(doors)));
    if (!says(std::exchange(to, {}), card.line())) return;
    to = admit(doors, card);
    doors.clear();
    copy(STDIN_FILENO, to);
}

void receive_all(Descriptor& to_rank) {
    if (!copy(STDIN_FILENO, to_rank, through_hydra)) return;
    std::string card;
    Block block;
    for (std::string_view bytes; !(bytes = read_some(STDIN_FILENO, block)).empty();) card += bytes;
    copy(call(pmi::Message(card)).get(), to_rank);
}

void start(void (*work)(Descriptor&), Descriptor to, InputFailure fail) {
    std::thread([work, to = std::move(to), fail = std::move(fail)]() mutable {
        try {
            work(to);
        } catch (const Error& error) {
            fail(fmt::format("standard input does not reach rank 0: {}", error.what()));
            for (;;) pause();  // with `to` open, or the rank would take this for the end of its input
        }
    }).detach();
}

}  // namespace

void send_input(Descriptor to_hydra, InputFailure fail) {
    start(send_all, std::move(to_hydra), std::move(fail));
}

void receive_input(Descriptor to_rank, InputFailure fail) {
    start(receive_all, std::move(to_rank), std::move(fail));
}

}  // namespace methane::mpiexec
