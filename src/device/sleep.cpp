#include "device/sleep.hpp"

#include <sys/eventfd.h>

#include <algorithm>

#include "base/log.hpp"
#include "device/device.hpp"

namespace methane::device {
namespace {

void ask_for_rings(bool wanted) {
    Device& device = the_device();
    device.directory.machine().doorbell().ask_for_ring(wanted);
    if (device.junctions.any()) device.junctions.ask_for_rings(wanted);
}

}  // namespace

void Sleepers::wake_all() {
    const std::lock_guard guard(mutex_);
    for (const int alarm : alarms_) eventfd_write(alarm, 1);
    alarms_.clear();
    any_ = false;
}

// Without a descriptor to spare there is no alarm, and naps stay short instead.
Sleep::Sleep() {
    Sleepers& sleepers = the_device().sleepers;
    const std::lock_guard guard(sleepers.mutex_);
    if (sleepers.spare_alarms_.empty()) {
        if (const int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); event >= 0) alarm_ = {event, {}};
        sleepers.spare_alarms_.reserve(sleepers.count_ + 1);  // the destructor must not need memory
    } else {
        alarm_ = std::move(sleepers.spare_alarms_.back());
        sleepers.spare_alarms_.pop_back();
    }
    sleepers.alarms_.push_back(alarm_.get());
    sleepers.any_ = true;
    ++sleepers.count_;
    ask_for_rings(true);
}

Sleep::~Sleep() {
    Sleepers& sleepers = the_device().sleepers;
    const std::lock_guard guard(sleepers.mutex_);
    eventfd_t soundings = 0;
    if (std::erase(sleepers.alarms_, alarm_.get()) == 0) eventfd_read(alarm_.get(), &soundings);
    sleepers.any_ = !sleepers.alarms_.empty();
    if (alarm_) sleepers.spare_alarms_.push_back(std::move(alarm_));
    if (--sleepers.count_ == 0) ask_for_rings(false);
}

bool Sleep::arm() {
    Device& device = the_device();
    if (!alarm_) next_nap_ = std::min<Clock::duration>(next_nap_, 8 * shortest_nap);
    watched_ = {{device.directory.machine().doorbell().descriptor(), POLLIN, 0},
                {device.launcher.descriptor(), POLLRDHUP, 0},
                {alarm_.get(), POLLIN, 0}};
    for (const auto& vci : device.vcis) {
        if (!vci->is_in_use || !device.netmod) continue;
        const BiasedGuard guard(vci->lock);
        const Network& network = *vci->network;
        // Not every transport signals that it has room again.
        if (!network.table.arm || network.is_sending()) next_nap_ = shortest_nap;
        if (!network.table.arm) continue;
        if (!network.table.arm(network.worker)) return false;
        watched_.push_back({network.table.descriptor(network.worker), POLLIN, 0});
    }
    return true;
}

bool Sleep::nap(Activities::Runner sleeper) {
    const timespec timeout{0, std::chrono::nanoseconds(next_nap_).count()};
    const auto wakers = std::ssize(watched_);
    if (sleeper == Activities::Runner::user) stall_.attend(watched_, std::exchange(was_asked_, false));
    if (ppoll(watched_.data(), watched_.size(), &timeout, nullptr) <= 0) {
        next_nap_ = std::min(8 * next_nap_, longest_nap);
        return false;
    }
    const auto is_ready = [](const pollfd& watched) { return watched.revents != 0; };
    was_asked_ = std::any_of(watched_.begin() + wakers, watched_.end(), is_ready);
    // A netmod may wake by a timer of its own. If it has news, the poll that follows every nap finds them.
    constexpr int before_netmods = 3;
    if (std::none_of(watched_.begin(), watched_.begin() + before_netmods, is_ready)) return false;

    const pollfd &doorbell = watched_[0], &launcher = watched_[1];
    if (launcher.revents != 0) {
        log_line("the launcher is gone, so this rank ends too");
        _exit(1);
    }
    if (doorbell.revents != 0) {
        // Peers ring once for all threads, so each must ask again.
        the_device().directory.machine().doorbell().silence();
        the_device().sleepers.wake();
    }
    return true;
}

}  // namespace methane::device
