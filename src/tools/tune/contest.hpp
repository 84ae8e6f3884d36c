// Finds the fastest candidate for one point. It knows no MPI, so tests can give it made-up times.
#pragma once

#include "tools/tune/results.hpp"

namespace methane::tune {

// All ranks get the same answers from it, and so take the same steps.
class Stopwatch {
public:
    virtual ~Stopwatch() = default;
    // The mean of some calls, and what really ran: another choice if `wanted` is null or does not apply.
    virtual Timing time(const coll::Choice* wanted, int calls) = 0;
    // Seconds since the run began, as of the last timing.
    virtual double now() const = 0;
};

struct Deadlines {
    double of_point;  // a winner may take longer to confirm,
    double of_run;    // but not beyond this
};

// The fastest candidate replaces the default only if it then wins two separate comparisons with it.
void hold_contest(Point& point, const std::vector<const coll::Choice*>& candidates, Stopwatch& stopwatch,
                  Deadlines deadlines);

}  // namespace methane::tune
