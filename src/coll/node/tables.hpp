#pragma once

#include "coll/selection/module.hpp"

namespace methane::coll {

Module shmem_module();

namespace node {

// Short enough that a piece is still in the first-level cache when its poster uses it again.
inline constexpr Count default_segment = 32 * kibibyte;

Table moving_algorithms();
Table reducing_algorithms();

}  // namespace node
}  // namespace methane::coll
