#pragma once

#include "mpix_coll.h"

namespace methane::coll {

// Adds an outside module to the table. Throws if it is faulty, or if selection has begun.
void add_plugin(const MPIX_Coll_module& plugin);

// Adds those of METHANE_COLL_PLUGINS. After this no more can be added, and a second call does nothing.
void load_plugins();

}  // namespace methane::coll
