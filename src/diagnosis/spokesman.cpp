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

constexpr auto head_start = 100ms, longest_delay = 1000ms, time_for_spokesman = 2000ms;

// Only one process of a host can have the name. It keeps it to its end.
bool is_first_on_host(const pmi::Client& launcher) {
    const shm::SocketName name = shm::abstract_name("methane/failure/" + digest(launcher.job_name()));
    const int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return bind(claim, name.generic(), name.length) == 0 || errno != EADDRINUSE;
}

}  // namespace

void wait_for_turn_to_fail(const pmi::Client& launcher) {
    if (launcher.size() == 1 || launcher.shows_one_abort()) return;
    fcloseall();  // flushes the program's files, as the job may end at any moment
    const int rank = launcher.rank();
    if (rank > 0) {
        const auto delay =
            std::chrono::round<std::chrono::milliseconds>(head_start * (1 + std::log2(rank + 1)));
        std::this_thread::sleep_for(std::min(delay, longest_delay));
    }
    if (!is_first_on_host(launcher)) std::this_thread::sleep_for(time_for_spokesman);
}

}  // namespace methane::diagnosis
