#pragma once

#include <array>

namespace methane::device {

// Finds the cheapest of a few ways to do one job again and again, and spends a small share on retrying the
// others. Ways are numbered from 0, and `ways` says how many of them are possible.
class WayTrials {
public:
    static constexpr int most_ways = 3;

    void make_trials_rarer();

    bool has_begun() const { return last_way_ >= 0; }
    int cheapest(int ways) const;
    int choose(int ways);
    // `cost` is a time per byte.
    void record(int way, float cost);

private:
    struct Estimate {
        float cost = 0;         // 0 until measured
        float turns_since = 0;  // that went another way since this one's last
        float pause = 3;        // the most turns before its next trial
    };

    std::array<Estimate, most_ways> estimates_;
    int last_way_ = -1;
};

}  // namespace methane::device
