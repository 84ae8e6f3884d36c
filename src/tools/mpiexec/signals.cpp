#include "tools/mpiexec/signals.hpp"

#include <sys/signalfd.h>

#include <cstring>

namespace methane::mpiexec {
namespace {

bool is_ignored(int number) {
    struct sigaction current {};
    return sigaction(number, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

}  // namespace

Signals::Signals() {
    std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, exit statuses would be thrown away
    sigset_t signals;
    sigemptyset(&signals);
    // What the user has asked to ignore (with nohup, say) stays ignored, here and in the ranks.
    for (const int number :
         {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGURG})
        if (!is_ignored(number)) sigaddset(&signals, number);
    descriptor_ = {signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for signals"};

    // With these blocked, a closed pipe or a terminal in the background gives an error and does not stop us.
    for (const int number : {SIGPIPE, SIGTTIN, SIGTTOU}) sigaddset(&signals, number);
    check_system(sigprocmask(SIG_BLOCK, &signals, &inherited_mask_), "block signals");
}

std::optional<int> Signals::next() const {
    signalfd_siginfo received{};
    if (read(descriptor_.get(), &received, sizeof received) <= 0) return std::nullopt;
    return static_cast<int>(received.ssi_signo);
}

std::string describe_signal(int number) {
    const char* const name = sigabbrev_np(number);
    return name ? fmt::format("SIG{} ({})", name, sigdescr_np(number)) : fmt::format("signal {}", number);
}

}  // namespace methane::mpiexec
