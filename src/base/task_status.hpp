#pragma once

#include <optional>
#include <string>
#include <vector>

namespace methane {

// What the kernel says of a process or a thread.
struct TaskStatus {
    std::string name;
    char state = 0;       // as ps shows it
    std::string birth{};  // in ticks since the machine started
    int wait_status = 0;  // of a zombie
};

// `folder` is the task's in /proc. Empty if the task is gone.
std::optional<TaskStatus> read_task(const std::string& folder);

// Those of the process's first thread.
std::vector<int> children_of(int process);

}  // namespace methane
