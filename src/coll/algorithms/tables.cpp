#include "coll/algorithms/tables.hpp"

namespace methane::coll {

std::vector<Table> basic_tables() { return {barrier_algorithms()}; }

}  // namespace methane::coll
