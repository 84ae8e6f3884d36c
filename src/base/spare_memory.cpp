#include "base/spare_memory.hpp"

#include <execinfo.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "base/constants.hpp"

namespace methane {
namespace {

std::atomic<void*> spare{nullptr};

// A larger block would be a mapping of its own, which free() does not add to the heap.
void set_memory_aside() noexcept {
    void* block = nullptr;
    for (Count size = 64 * kibibyte; !block && size >= kibibyte; size /= 2) block = std::malloc(size);
    std::free(spare.exchange(block));
}

}  // namespace

void prepare_for_lack_of_memory() {
    set_memory_aside();
    // This has libc load its unwinder. It aborts if it cannot when an exception first passes std::call_once.
    void* caller = nullptr;
    backtrace(&caller, 1);
}

SpareMemory::SpareMemory() noexcept { std::free(spare.exchange(nullptr)); }

SpareMemory::~SpareMemory() { set_memory_aside(); }

const char* sentence_of(const std::exception& failure) noexcept {
    if (!dynamic_cast<const std::bad_alloc*>(&failure)) return failure.what();
    return "out of memory; ulimit -v or ulimit -d may be too low";
}

}  // namespace methane
