// What a run of methane-tune measured, and the rules that follow from it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "coll/selection/tuning_file.hpp"

namespace methane::tune {

// The ranks that were timed.
struct Setup {
    int ranks = 0;
    int nodes = 0;  // 0 if they use no shared memory, which is how nodes are told apart
};

struct Timing {
    const coll::Choice* choice = nullptr;
    double seconds = 0;  // for one call
};

// One collective at one size.
struct Point {
    coll::Collective collective;
    Count bytes = 0;  // as selection counts them
    // From the last comparison, if the default lost it; otherwise both are the default's.
    Timing usual = {}, tuned = {};
    std::vector<Timing> candidates = {};
    int untimed = 0;  // candidates for which no time was left

    bool improved() const { return tuned.choice != usual.choice; }
    double gain() const { return usual.seconds / tuned.seconds; }
};

struct Results {
    Setup setup;
    std::vector<Point> points;  // by collective, then by size
    int skipped = 0;            // points for which no time was left
};

// The points of each collective.
std::vector<std::span<const Point>> by_collective(const Results& results);
// The geometric mean.
double mean_gain(std::span<const Point> points);

// A rule covers only calls like those timed, from half way to the next smaller size to half way to the next.
std::vector<coll::TunedRule> rules_for(const Results& results);

std::string size_text(Count bytes);
std::string time_text(double seconds);
std::string setup_text(const Setup& setup);
// A few sentences on the gain, and on what was left out.
std::string conclusion(const Results& results);
// A line for each improved point, then the conclusion.
std::string summary(const Results& results);

}  // namespace methane::tune
