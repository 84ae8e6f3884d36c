// MPI_Alloc_mem's memory.
#pragma once

#include "base/constants.hpp"

namespace methane::device {

// `alignment` is 0 or a power of two. Throws ErrorClass::no_mem.
void* allocate_memory(Count bytes, Count alignment = 0);
// Throws ErrorClass::base for an address that allocate_memory did not return.
void free_memory(void* address);

}  // namespace methane::device
