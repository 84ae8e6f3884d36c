#include "device/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/error.hpp"
#include "base/pool.hpp"

namespace methane::device {
namespace {

struct Allocations {
    SpinLock lock;
    // By address: the size of a block from the pool, or 0 for another.
    std::unordered_map<void*, Count, std::hash<void*>, std::equal_to<>,
                       PoolAllocator<std::pair<void* const, Count>>>
        blocks;
};

Allocations& allocations() {
    static auto* const instance = new Allocations;
    return *instance;
}

// Long buffers get huge pages, which the kernel and network cards pin in far fewer steps.
void* allocate_aligned(Count bytes, Count alignment) {
    void* address = nullptr;
    if (posix_memalign(&address, std::max(alignment, bytes >= huge_page ? huge_page : 0), bytes) != 0)
        throw Error(ErrorClass::no_mem, "there is no memory for {} more bytes", bytes);
    if (bytes >= huge_page) madvise(address, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    return address;
}

}  // namespace

[[gnu::flatten]] void* allocate_memory(Count bytes, Count alignment) {
    bytes = std::max<Count>(bytes, 1);
    const bool is_pooled = bytes < huge_page && alignment <= Count{cache_line};
    void* const address = is_pooled ? pool.take(bytes) : allocate_aligned(bytes, alignment);
    const Guard guard(allocations().lock);
    allocations().blocks.emplace(address, is_pooled ? bytes : 0);
    return address;
}

[[gnu::flatten]] void free_memory(void* address) {
    if (!address) return;
    const Guard guard(allocations().lock);
    const auto block = allocations().blocks.extract(address);
    if (!block)
        throw Error(ErrorClass::base, "{} did not come from MPI_Alloc_mem, or has been freed already",
                    address);
    if (block.mapped() == 0) return std::free(address);
    pool.give_back(address, block.mapped());
}

}  // namespace methane::device
