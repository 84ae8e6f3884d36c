// The netmod's own collectives, as rows like any others.
#pragma once

#include "coll/selection/module.hpp"

namespace methane::coll {

Module netmod_module();

// "netmod": the shared partner schedules, which the netmod runs on its endpoints.
Table scheduled_algorithms();
// "offload": the network's own algorithms.
Table offloaded_algorithms();

}  // namespace methane::coll
