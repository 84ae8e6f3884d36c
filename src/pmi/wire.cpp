#include "pmi/wire.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <thread>

#include "base/clock.hpp"
#include "base/random.hpp"

namespace methane::pmi {
namespace {

bool is_unread_pipe(int descriptor) {
    struct stat file {};
    int unread = 0;
    return fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode) &&
           ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0;
}

}  // namespace

std::optional<std::string_view> Message::find(std::string_view name) const {
    for (std::string_view rest = line_; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(' '));
        if (word.starts_with(name) && word.substr(name.size()).starts_with('='))
            return word.substr(name.size() + 1);
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return std::nullopt;
}

std::string_view Message::text(std::string_view name) const {
    if (const auto value = find(name)) return *value;
    throw Error(ErrorClass::other, "the PMI message {:.200} has no field \"{}\"", line_, name);
}

int Message::number(std::string_view name) const {
    const std::string_view digits = text(name);
    int value = 0;
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
    if (failure != std::errc() || end != digits.end())
        throw Error(ErrorClass::other, "\"{}\" is not a number in the PMI message {:.200}", name, line_);
    return value;
}

// Requests and replies alternate, so a line always fits in the socket's buffer.
bool Channel::send(std::string line) const {
    line += '\n';
    return ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT) == std::ssize(line);
}

bool Channel::send_patiently(std::string line) const {
    line += '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            rest.remove_prefix(count);
            continue;
        }
        if (errno != EAGAIN) return false;
        pollfd writable{.fd = socket_.get(), .events = POLLOUT, .revents = 0};
        poll(&writable, 1, -1);
    }
    return true;
}

std::optional<Message> Channel::receive() {
    std::size_t end = 0;
    while ((end = unread_.find('\n')) == std::string::npos) {
        if (unread_.size() > longest_line)
            throw Error(ErrorClass::other, "a PMI message is longer than {} bytes", longest_line);
        std::array<char, 2048> bytes;
        const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
        if (count <= 0) {
            hung_up_ = count == 0 || errno != EAGAIN;
            return std::nullopt;
        }
        unread_.append(bytes.data(), count);
    }
    Message message(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    return message;
}

void Channel::wait(int milliseconds) const {
    pollfd readable{.fd = socket_.get(), .events = POLLIN, .revents = 0};
    poll(&readable, 1, milliseconds);
}

void Channel::wait_to_be_ended() const {
    constexpr int patience_milliseconds = 1000;
    wait(patience_milliseconds);
}

void let_output_drain() {
    constexpr auto time_to_forward = 20ms;
    const auto deadline = Clock::now() + 1s;
    while (Clock::now() < deadline && (is_unread_pipe(STDOUT_FILENO) || is_unread_pipe(STDERR_FILENO)))
        std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(time_to_forward);
}

std::string new_job_name() { return fmt::format("methane-{:016x}", random_word()); }

std::string abort_command(int exit_code) { return fmt::format("cmd=abort exitcode={}", exit_code); }

int exit_status_for(int abort_code) {
    const int last_byte = abort_code & 0xff;
    return last_byte == 0 && abort_code != 0 ? 1 : last_byte;
}

}  // namespace methane::pmi
