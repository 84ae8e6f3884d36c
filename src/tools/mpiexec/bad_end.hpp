// Which ends of a rank's process are failures, and what to say of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pmi/stage.hpp"

namespace methane::mpiexec {

struct BadEnd {
    int exit_status;            // of the job
    std::string what_happened;  // completes "rank N ..."
    std::string_view advice;
    bool ends_job = true;
};

// Such as "exited with code 3".
std::string describe_end(int wait_status);
std::optional<BadEnd> judge_end(int wait_status, pmi::Stage stage);
// For a rank that has exited with 0, once it is known that the others use MPI.
BadEnd missing_init();

}  // namespace methane::mpiexec
