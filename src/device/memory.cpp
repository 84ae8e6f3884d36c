#include "device/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "base/concurrency.hpp"
#include "base/error.hpp"

namespace methane::device {
namespace {

struct Allocations {
    SpinLock lock;
    std::unordered_set<void*> addresses;
};

Allocations& allocations() {
    static auto* const instance = new Allocations;
    return *instance;
}

}  // namespace

// Long buffers get huge pages, which the kernel and network cards pin in far fewer steps.
void* allocate_memory(Count bytes, Count alignment) {
    constexpr Count huge_page = 2 * mebibyte;
    alignment = std::max(alignment, bytes >= huge_page ? huge_page : Count{cache_line});
    void* address = nullptr;
    if (posix_memalign(&address, alignment, std::max<Count>(bytes, 1)) != 0)
        throw Error(ErrorClass::no_mem, "there is no memory for {} more bytes", bytes);
    if (bytes >= huge_page) madvise(address, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    const Guard guard(allocations().lock);
    allocations().addresses.insert(address);
    return address;
}

void free_memory(void* address) {
    const Guard guard(allocations().lock);
    if (address && allocations().addresses.erase(address) == 0)
        throw Error(ErrorClass::base, "{} did not come from MPI_Alloc_mem, or has been freed already",
                    address);
    std::free(address);
}

}  // namespace methane::device
