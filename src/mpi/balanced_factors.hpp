#pragma once

#include <vector>

namespace methane {

// `count` factors of `number`, falling, with the least difference between the first and the last. Among
// equals, the one whose smallest factors are largest, as in MPICH. `number` is positive, and 1 if `count` is
// 0.
std::vector<int> balanced_factors(int number, int count);

}  // namespace methane
