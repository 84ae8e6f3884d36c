// Reporting an error takes memory, so some is set aside for when the error is that there is none.
#pragma once

#include <exception>

namespace methane {

void prepare_for_lack_of_memory();

// While one exists, the memory that was set aside can be allocated.
class [[nodiscard]] SpareMemory {
public:
    SpareMemory() noexcept;
    SpareMemory(const SpareMemory&) = delete;
    SpareMemory& operator=(const SpareMemory&) = delete;
    ~SpareMemory();
};

// As what(), but in words for std::bad_alloc too.
const char* sentence_of(const std::exception& failure) noexcept;

}  // namespace methane
