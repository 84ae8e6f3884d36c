#include "tools/mpiexec/input.hpp"

#include <array>
#include <climits>

#include "tools/mpiexec/pipe.hpp"

namespace methane::mpiexec {
namespace {

bool runs_in_background() {
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground >= 0 && foreground != getpgrp();
}

}  // namespace

Descriptor Input::for_rank(int rank) {
    if (rank != 0) return {open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"};
    if (!isatty(STDIN_FILENO)) return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "pass on standard input"};
    if (const int own = open("/proc/self/fd/0", O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC); own >= 0)
        terminal_ = {own, {}};
    Pipe pipe;
    to_rank_ = nonblocking(std::move(pipe.write_end));
    return std::move(pipe.read_end);
}

void Input::advance(Poller& poller) {
    if (!to_rank_) return;
    if (!unsent_.empty()) {
        poller.when_writable(to_rank_.get(), [this] { write_to_rank(); });
    } else if (runs_in_background()) {
        // No signal tells a running job that the shell has brought it to the foreground.
        poller.wake_at(Clock::now() + std::chrono::milliseconds(200));
    } else {
        poller.when_readable(STDIN_FILENO, [this] { read_terminal(); });
    }
}

void Input::read_terminal() {
    std::array<char, PIPE_BUF> bytes;
    const ssize_t count = read(terminal_ ? terminal_.get() : STDIN_FILENO, bytes.data(), bytes.size());
    if (count > 0) {
        unsent_.assign(bytes.data(), count);
    } else if (count == 0 || (errno != EAGAIN && !runs_in_background())) {
        to_rank_ = {};
    }
}

// A pipe takes up to PIPE_BUF bytes whole or not at all.
void Input::write_to_rank() {
    if (write(to_rank_.get(), unsent_.data(), unsent_.size()) >= 0) {
        unsent_.clear();
    } else if (errno != EAGAIN) {
        to_rank_ = {};
    }
}

}  // namespace methane::mpiexec
