#pragma once

#include <vector>

#include "coll/algorithm.hpp"

namespace methane::coll {

// The rows of the basic module: flat algorithms and glue.
std::vector<Table> basic_tables();

Table barrier_algorithms();

}  // namespace methane::coll
