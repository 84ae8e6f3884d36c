#pragma once

#include "coll/selection/module.hpp"

namespace methane::coll {

Table inter_algorithms();

}  // namespace methane::coll
