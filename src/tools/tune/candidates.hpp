#pragma once

#include <vector>

#include "coll/algorithm.hpp"

namespace methane::tune {

// Each repeatable row with its defaults, and after those, the rows with one parameter changed. Values that
// could make no difference to such a call are left out. Whether a row applies is left to the library.
std::vector<const coll::Choice*> candidates_for(coll::Collective collective, int ranks, Count bytes);

}  // namespace methane::tune
