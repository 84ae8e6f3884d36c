#include "diagnosis/rank_set.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace methane::diagnosis {

RankSet::RankSet(std::vector<int> ranks) {
    constexpr int shortest_strided_run = 4;
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    for (std::size_t start = 0; start < ranks.size(); start += runs_.back().count) {
        const int stride = start + 1 < ranks.size() ? ranks[start + 1] - ranks[start] : 1;
        std::size_t end = start + 1;
        while (end < ranks.size() && ranks[end] - ranks[end - 1] == stride) ++end;
        const int count = static_cast<int>(end - start);
        runs_.push_back({ranks[start], stride, stride == 1 || count >= shortest_strided_run ? count : 1});
    }
}

std::vector<int> RankSet::ranks() const {
    std::vector<int> all;
    for (const Run& run : runs_)
        for (int index = 0; index < run.count; ++index) all.push_back(run.first + index * run.stride);
    return all;
}

std::string RankSet::text() const {
    constexpr std::size_t most_runs = 12;
    std::string list;
    int shown = 0, left_out = 0;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
        const Run& run = runs_[index];
        (index < most_runs ? shown : left_out) += run.count;
        if (index >= most_runs) continue;
        list += fmt::format("{}{}", index == 0 ? "" : ", ", run.first);
        if (run.count == 1) continue;
        list += run.stride == 1 ? fmt::format("-{}", run.last())
                                : fmt::format(", {}, ..., {}", run.first + run.stride, run.last());
    }
    if (left_out > 0) list += fmt::format(" and {} more", left_out);
    return (shown == 1 ? "rank " : "ranks ") + list;
}

}  // namespace methane::diagnosis
