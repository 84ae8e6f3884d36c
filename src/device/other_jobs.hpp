// How processes of several jobs come to know each other, and part again.
#pragma once

#include <poll.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "device/context.hpp"
#include "device/process.hpp"

namespace methane::device {

class Team;
class Junction;
class ProcessMap;

// An allgather among the processes that meet, by whatever means they have. All get the same order.
using Exchange = std::function<std::vector<std::string>(const std::string& own)>;

struct Meeting {
    std::vector<ProcessId> processes;  // in the order of the exchange
    int own_place = 0;
    Context context;  // fresh, and the same for all
    // Keeps the ids of other jobs' processes valid until a team has them. Null if all are of this job.
    std::shared_ptr<Junction> junction;
};

// Collective over the processes of the exchange. Loads the netmod if they do not all share memory.
// They fail together if they cannot talk to each other, or if they differ in `collective_settings`.
Meeting meet(const Exchange& exchange, const std::string& collective_settings);

// The same processes, under the ids of one junction that has them all. A group that was put together from
// several meetings needs this to become a team. Throws if they have never met, or have parted.
ProcessMap in_one_junction(const ProcessMap& members);

// Waits for the user's messages that are under way on the team, even if their requests have been freed.
void wait_for_transfers(Team& team);

// Starts to give back what was held for other jobs with which no team is left. That needs an answer from the
// peers on the network; without `wait`, or if they take long, a later call finishes it.
void part_from_unused_jobs(bool wait);

// Whether one of a team's processes comes before another, in an order on which all members agree.
bool precedes(const Team& team, ProcessId one, ProcessId other);
// Equal in the processes of one running kernel and one network namespace.
std::uint64_t own_host();

// While one exists, another job may be about to meet this one: a port is open, say.
class OutsideContact {
public:
    OutsideContact();
    OutsideContact(const OutsideContact&) = delete;
    OutsideContact& operator=(const OutsideContact&) = delete;
    ~OutsideContact();
};

// Whether there is an OutsideContact, or anything is still held for a process of another job.
bool knows_other_jobs();

// poll(), while messages keep moving. Returns false at the deadline.
bool wait_for_descriptors(std::span<pollfd> descriptors, Clock::time_point deadline);

}  // namespace methane::device
