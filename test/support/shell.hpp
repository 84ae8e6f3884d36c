// For tests that start whole jobs. They run in the build folder, so the launcher is ./mpiexec.
#pragma once

#include <string>
#include <vector>

namespace methane::test {

struct Outcome {
    int status;  // 124 if the script ran out of time
    std::string output, errors;

    // For output whose ranks come in any order.
    std::vector<std::string> sorted_lines() const;
};

// Runs a bash script with no input and at most 30 s. $SCRATCH is an empty folder, removed afterwards.
// UCX and libfabric are pinned to loopback.
Outcome run_shell(const std::string& script);

}  // namespace methane::test
