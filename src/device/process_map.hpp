#pragma once

#include <memory>
#include <vector>

#include "device/process.hpp"

namespace methane::device {

// Which process has each rank. An evenly spaced map takes O(1) memory; copies of any other share a table.
class ProcessMap {
public:
    ProcessMap() = default;
    ProcessMap(ProcessId first, int size, int stride = 1) : first_(first), size_(size), stride_(stride) {}
    explicit ProcessMap(std::vector<ProcessId> processes);

    int size() const { return size_; }
    ProcessId operator[](int rank) const {
        return table_ ? table_->processes[rank] : first_ + rank * stride_;
    }
    // `undefined` for a process that is not a member. O(log size). Any of the process's ids finds it.
    int rank_of(ProcessId process) const;
    // -1 if it is empty.
    ProcessId highest() const;

    bool operator==(const ProcessMap& other) const;

private:
    int rank_with_id(ProcessId process) const;

    struct Table {
        std::vector<ProcessId> processes;
        std::vector<int> ranks_by_process;
    };

    ProcessId first_ = 0;
    int size_ = 0, stride_ = 1;
    std::shared_ptr<const Table> table_;
};

inline ProcessMap whole_job() { return {0, own_job_size()}; }

}  // namespace methane::device
