// How far a rank has come with its launcher. Under another launcher, the mpiexec that is the rank's parent
// does not see their conversation, so the rank leaves its stage on the socket that the two share.
#pragma once

#include <optional>

namespace methane::pmi {

enum class Stage { started, initialized, finalized };

void leave_stage_on(int socket, Stage stage);
// Nothing if no process has left one.
std::optional<Stage> stage_left_on(int socket);

}  // namespace methane::pmi
