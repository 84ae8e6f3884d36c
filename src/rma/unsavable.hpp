// The open windows that a checkpoint cannot save. The others consist of the program's own memory, messages,
// and words in shared memory, all of which it can.
#pragma once

#include <string>

#include "device/team.hpp"

namespace methane::rma {

// `reason` is a literal.
void note_unsavable(const device::Team& window, const char* reason);
void forget_unsavable(const device::Team& window);

// Names one of them and says why. Empty if there is none.
std::string unsavable_window();

}  // namespace methane::rma
