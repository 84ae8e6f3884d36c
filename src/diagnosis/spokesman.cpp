#include "diagnosis/spokesman.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thread>

#include "base/clock.hpp"
#include "diagnosis/status_socket.hpp"
#include "shm/local_socket.hpp"

namespace methane::diagnosis {
namespace {

constexpr auto head_start = 100ms, longest_delay = 1000ms, time_for_launcher = 500ms,
               time_for_spokesman = 2000ms;

}  // namespace

// Only one process can bind the address, and it keeps it to its end.
void wait_for_turn_on_host(std::string_view name) {
    const shm::SocketName address = shm::abstract_name("methane/failure/" + digest(name));
    const int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(claim, address.generic(), address.length) < 0 && errno == EADDRINUSE)
        std::this_thread::sleep_for(time_for_spokesman);
}

void let_cause_come_first(const pmi::Client& launcher) {
    if (!launcher.shows_one_abort()) std::this_thread::sleep_for(time_for_launcher);
}

void wait_for_turn_to_fail(const pmi::Client& launcher) {
    if (launcher.size() == 1 || launcher.shows_one_abort()) return;
    fcloseall();  // flushes the program's files, as the job may end at any moment
    const int rank = launcher.rank();
    if (rank > 0) {
        const auto delay =
            std::chrono::round<std::chrono::milliseconds>(head_start * (1 + std::log2(rank + 1)));
        std::this_thread::sleep_for(std::min(delay, longest_delay));
    }
    wait_for_turn_on_host(launcher.job_name());
}

}  // namespace methane::diagnosis
