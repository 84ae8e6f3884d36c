#pragma once

#include <cstddef>

namespace methane::shm {

// Writes to memory without taking the lines into this core's cache. Between cores that share no cache, the
// reader gets them sooner that way.
void copy_uncached(std::byte* to, const std::byte* from, std::size_t size);

}  // namespace methane::shm
