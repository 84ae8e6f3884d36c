// The modules' checkpoint hooks. A text names the first module that failed, and is empty if none did.
#pragma once

#include <string>

namespace methane::coll {

std::string module_without_checkpoints();

void interrupt_modules();
std::string checkpoint_modules();
// One of these follows each interrupt_modules(), even if the checkpoint fails.
std::string continue_modules();
std::string restart_modules();

}  // namespace methane::coll
