// How processes of several jobs come to know each other, and part again.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/context.hpp"
#include "device/process.hpp"

namespace methane::device {

class Junction;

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

// Starts to give back what was held for other jobs with which no team is left. That needs an answer from the
// peers on the network; without `wait`, or if they take long, a later call finishes it.
void part_from_unused_jobs(bool wait);

// Whether anything is still held for a process of another job.
bool knows_other_jobs();

}  // namespace methane::device
