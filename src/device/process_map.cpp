#include "device/process_map.hpp"

#include <algorithm>
#include <numeric>

namespace methane::device {

ProcessMap::ProcessMap(std::vector<ProcessId> processes) : size_(static_cast<int>(processes.size())) {
    if (size_ > 0) first_ = processes[0];
    if (size_ > 1) stride_ = processes[1] - processes[0];
    const auto breaks_stride = [this](ProcessId one, ProcessId next) { return next - one != stride_; };
    if (std::adjacent_find(processes.begin(), processes.end(), breaks_stride) == processes.end()) return;

    std::vector<int> ranks(size_);
    std::iota(ranks.begin(), ranks.end(), 0);
    std::sort(ranks.begin(), ranks.end(),
              [&](int one, int other) { return processes[one] < processes[other]; });
    table_ = std::make_shared<const Table>(Table{std::move(processes), std::move(ranks)});
}

ProcessId ProcessMap::highest() const {
    if (size_ == 0) return -1;
    return table_ ? (*this)[table_->ranks_by_process.back()] : std::max(first_, (*this)[size_ - 1]);
}

int ProcessMap::rank_of(ProcessId process) const {
    if (const int rank = rank_with_id(process); rank != undefined) return rank;
    for (const ProcessId alias : aliases_of(process))
        if (const int rank = rank_with_id(alias); rank != undefined) return rank;
    return undefined;
}

int ProcessMap::rank_with_id(ProcessId process) const {
    if (!table_) {
        const int rank = (process - first_) / stride_;
        return rank >= 0 && rank < size_ && (*this)[rank] == process ? rank : undefined;
    }
    const std::vector<int>& ranks = table_->ranks_by_process;
    const auto found =
        std::partition_point(ranks.begin(), ranks.end(), [&](int rank) { return (*this)[rank] < process; });
    return found != ranks.end() && (*this)[*found] == process ? *found : undefined;
}

bool ProcessMap::operator==(const ProcessMap& other) const {
    if (size_ != other.size_ || !table_ != !other.table_) return false;
    if (!table_) return size_ == 0 || (first_ == other.first_ && (size_ == 1 || stride_ == other.stride_));
    return table_ == other.table_ || table_->processes == other.table_->processes;
}

}  // namespace methane::device
