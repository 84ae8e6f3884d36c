#include "pmi/stage.hpp"

#include <fcntl.h>

namespace methane::pmi {

// The signal number of an open file is common to all of its descriptors, and does nothing without O_ASYNC.
// It starts as 0.
void leave_stage_on(int socket, Stage stage) { fcntl(socket, F_SETSIG, static_cast<int>(stage) + 1); }

std::optional<Stage> stage_left_on(int socket) {
    const int mark = fcntl(socket, F_GETSIG);
    return mark > 0 ? std::optional(static_cast<Stage>(mark - 1)) : std::nullopt;
}

}  // namespace methane::pmi
