#include "netmod/ofi/sleeper.hpp"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace methane::netmod::ofi {
namespace {

// Naps double from 64 microseconds to 8 milliseconds.
constexpr long shortest_nap = 64'000;
constexpr int most_doublings = 7;

int checked(int result) {
    if (result < 0) fail("cannot prepare a worker for sleep: {}", std::strerror(errno));
    return result;
}

}  // namespace

Sleeper::File::File(int result) : number_(checked(result)) {}
Sleeper::File::~File() { ::close(number_); }

Sleeper::Sleeper(fid_fabric& fabric, fid_cq* queue)
    : fabric_(fabric),
      queue_(queue),
      events_(::epoll_create1(EPOLL_CLOEXEC)),
      timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
    watch(timer_.get());
    int descriptor = -1;
    if (queue_ && fi_control(&queue_->fid, FI_GETWAIT, &descriptor) != 0) queue_ = nullptr;
    if (queue_) watch(descriptor);
}

void Sleeper::watch(int descriptor) const {
    epoll_event event{.events = EPOLLIN, .data = {}};
    checked(::epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor, &event));
}

bool Sleeper::arm(bool nap) {
    if (queue_) {
        fid* waited = &queue_->fid;
        const int result = fi_trywait(&fabric_, &waited, 1);
        if (result == -FI_EAGAIN) return false;
        check(result, "prepare a worker for sleep");
    }
    if (nap || !queue_) {
        set_timer(shortest_nap << naps_in_a_row_);
        naps_in_a_row_ = std::min(naps_in_a_row_ + 1, most_doublings);
    } else if (timer_set_) {
        set_timer(0);
    }
    return true;
}

// Also forgets an expiry that has not been read.
void Sleeper::set_timer(long nanoseconds) {
    const itimerspec once{.it_interval = {}, .it_value = {0, nanoseconds}};
    checked(::timerfd_settime(timer_.get(), 0, &once, nullptr));
    timer_set_ = nanoseconds != 0;
}

}  // namespace methane::netmod::ofi
