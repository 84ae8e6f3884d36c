#pragma once

#include <string>
#include <vector>

namespace methane::diagnosis {

// Ranks as runs with a stride, so that the usual sets take a few words however large they are.
class RankSet {
public:
    RankSet() = default;
    explicit RankSet(std::vector<int> ranks);  // in any order

    bool empty() const { return runs_.empty(); }
    std::size_t run_count() const { return runs_.size(); }
    std::vector<int> ranks() const;
    // "rank 3", "ranks 0-5, 9" or "ranks 0, 2, ..., 62". A ragged set is cut short.
    std::string text() const;

    void fields(auto& visit) { visit(runs_); }

private:
    struct Run {
        int first, stride, count;

        int last() const { return first + (count - 1) * stride; }
        void fields(auto& visit) { visit(first, stride, count); }
    };

    std::vector<Run> runs_;
};

}  // namespace methane::diagnosis
