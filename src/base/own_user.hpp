#pragma once

#include "base/descriptor.hpp"

namespace methane {

// Whether the other end of a Unix socket belongs to this process's user. Any user can reach, or take, a name
// in the abstract namespace.
bool leads_to_own_user(const Descriptor& connection);

}  // namespace methane
