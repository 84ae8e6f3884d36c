#pragma once

#include <span>
#include <vector>

#include "diagnosis/snapshot.hpp"

namespace methane::diagnosis {

// Tells a deadlock from a slow job by successive rounds of snapshots, one of each rank. It reads no clock, so
// a rank that is stopped or starved can delay the verdict but not change it.
//
// If two rounds find every rank in the same stall, then no rank did anything between its two snapshots, and
// so all that was ever sent had been sent by the end of the first round. If every rank then polls in vain
// after the second round, nothing is left that could wake one.
class Judge {
public:
    enum class Verdict {
        undecided,
        unsure,  // no rank can wake another, but something else might
        deadlock,
    };

    // A round must have begun after the one before it had ended.
    Verdict hear(std::span<const Snapshot> round);
    void forget() { rounds_ = 0; }

private:
    struct Mark {
        std::uint64_t stall, looks;
        std::string doubt;
    };

    int rounds_ = 0;  // that agree
    std::vector<Mark> marks_;
};

// What could still wake the rank, or nothing.
std::string doubt_of(const Snapshot& rank);

}  // namespace methane::diagnosis
