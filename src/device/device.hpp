#pragma once

#include <string_view>

#include "device/activities.hpp"
#include "device/directory.hpp"
#include "device/helper.hpp"
#include "device/junctions.hpp"
#include "device/sleep.hpp"
#include "device/vci.hpp"

namespace methane::device {

// Everything that exists between start() and stop(). Private to this room.
struct Device {
    explicit Device(pmi::Client& its_launcher);

    // Whether this machine's processes outnumber its cores, counting those of connected jobs.
    bool is_crowded() const { return directory.is_crowded() || junctions.crowd_machine(); }

    Activities activities;
    Sleepers sleepers;
    pmi::Client& launcher;
    Directory directory;
    const std::uint64_t job;  // its name among jobs
    Junctions junctions;
    std::atomic<const netmod::Netmod*> netmod{nullptr};
    std::mutex netmod_start;
    bool netmod_keeps_to_loopback = false;
    std::vector<std::unique_ptr<Vci>> vcis;
    std::atomic<std::uint64_t> contexts_minted{0};
    std::atomic<std::uint64_t> first_shared_serial{0};  // 0 until it meets another job
    bool is_stopping = false;
    std::atomic<bool> ranks_may_exit_suddenly{false};
    Helper helper;
};

[[gnu::visibility("hidden")]] inline Device* running_device = nullptr;
inline Device& the_device() { return *running_device; }

// For a meeting of `processes` that cannot all share memory. Starts the netmod unless it runs already, and
// returns this process's addresses by VCI.
std::vector<std::string> open_network(bool is_one_host, int processes);

// How to reach a process of any job.
int vci_count(ProcessId process);
std::string network_address(ProcessId process, int vci);

// The place of a process that shares memory with this one.
struct Seat {
    shm::Machine& machine;
    int index;
    shm::KernelCopier& copier;

    shm::Member& member() const { return machine.member(index); }
};
Seat seat_in_junction(ProcessId process);
inline Seat seat_of(ProcessId process) {
    Directory& directory = the_device().directory;
    if (process >= directory.size()) [[unlikely]]
        return seat_in_junction(process);
    const int index = directory.member_of(process);
    return {directory.machine(), index, directory.kernel_copier(index)};
}

// For a call that returns with work pending. A helper that is asleep on earlier work must learn of this.
inline void leave_to_helper() {
    the_device().helper.hand_over();
    the_device().sleepers.wake();
}

// For a failure that no call could report, or after which peers would wait for ever.
[[noreturn]] void fail_job(std::string_view reason);

template <typename Work>
[[gnu::always_inline]] inline auto failing_job_on_error(Work&& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        fail_job("out of memory while moving messages; ulimit -v or ulimit -d may be too low");
    } catch (const std::exception& failure) {
        fail_job(failure.what());
    }
}

// One thorough poll of every VCI in use and of the activities. Returns whether anything happened.
bool poll_everything(Activities::Runner runner);

}  // namespace methane::device
