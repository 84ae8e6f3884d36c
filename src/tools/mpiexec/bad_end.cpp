#include "tools/mpiexec/bad_end.hpp"

#include <sys/wait.h>

#include "diagnosis/advice.hpp"
#include "tools/mpiexec/signals.hpp"

namespace methane::mpiexec {

std::string describe_end(int wait_status) {
    return WIFSIGNALED(wait_status) ? "was killed by " + describe_signal(WTERMSIG(wait_status))
                                    : fmt::format("exited with code {}", WEXITSTATUS(wait_status));
}

std::optional<BadEnd> judge_end(int wait_status, pmi::Stage stage) {
    if (WIFSIGNALED(wait_status)) {
        const int number = WTERMSIG(wait_status);
        return BadEnd{exit_status_for_signal(number), describe_end(wait_status),
                      diagnosis::advice_on_signal(number)};
    }
    // Nobody waits for a rank that has finalized, and the others may still have results to write.
    if (const int code = WEXITSTATUS(wait_status); code != 0)
        return BadEnd{code, describe_end(wait_status), diagnosis::advice_on_own_decision,
                      stage != pmi::Stage::finalized};
    if (stage == pmi::Stage::initialized)
        return BadEnd{1, "exited without calling MPI_Finalize", diagnosis::advice_on_missing_finalize};
    return std::nullopt;
}

BadEnd missing_init() { return {1, "exited without calling MPI_Init, where other ranks wait for it", {}}; }

}  // namespace methane::mpiexec
