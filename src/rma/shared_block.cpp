#include "rma/shared_block.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "base/concurrency.hpp"
#include "base/error.hpp"
#include "device/team.hpp"

namespace methane::rma {
namespace {

constexpr std::uint64_t largest_spare = mebibyte;
constexpr std::size_t most_spares = 8;

class Spares {
public:
    template <typename Condition>
    std::optional<SharedBlock> take(Condition suits) {
        const Guard guard(lock_);
        const auto found = std::find_if(blocks_.begin(), blocks_.end(), suits);
        if (found == blocks_.end()) return std::nullopt;
        return remove(found);
    }

    // Returns the block that had to make room.
    std::optional<SharedBlock> add(SharedBlock block) {
        const Guard guard(lock_);
        blocks_.push_back(std::move(block));
        if (blocks_.size() <= most_spares) return std::nullopt;
        return remove(blocks_.begin());
    }

private:
    SharedBlock remove(std::vector<SharedBlock>::iterator position) {
        SharedBlock block = std::move(*position);
        blocks_.erase(position);
        return block;
    }

    SpinLock lock_;
    std::vector<SharedBlock> blocks_;  // oldest first
};

Spares& spares() {
    static auto* const instance = new Spares;
    return *instance;
}

}  // namespace

SharedBlock SharedBlock::create(const device::Team& team, Count bytes, int holders) {
    const auto size = static_cast<std::uint64_t>(bytes);
    std::optional<SharedBlock> block = spares().take([&](const SharedBlock& spare) {
        return !team.junction() && spare.is_own_ && size <= spare.extent_.size &&
               spare.extent_.size / 4 <= size && spare.holders() == 1;
    });
    if (block) {
        std::memset(block->data(), 0, size);
    } else {
        // Pages come only when touched, so the kernel would grant any size, and kill the job later.
        const Count installed = sysconf(_SC_PHYS_PAGES) * getpagesize();
        if (bytes > installed)
            throw Error(ErrorClass::no_mem, "the node has only {} bytes of memory", installed);
        block = join(device::reserve_shared(team, bytes));
        block->is_own_ = true;
    }
    block->holders() = holders;
    return std::move(*block);
}

// A small block is not worth two system calls: a process that has no room for it is lost anyway.
bool SharedBlock::has_room_for(Count bytes) {
    if (bytes <= static_cast<Count>(largest_spare)) return true;
    void* const trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

// No two extents ever have the same offset, so a spare mapping cannot be mistaken for another.
SharedBlock SharedBlock::join(device::SharedExtent extent) {
    const auto is_same = [&](const SharedBlock& each) {
        return extent.segment == 0 && each.extent_.offset == extent.offset;
    };
    if (auto spare = spares().take(is_same)) return std::move(*spare);
    SharedBlock block;
    block.extent_ = extent;
    block.mapping_ = device::map_shared(extent);
    return block;
}

void SharedBlock::drop_hold() {
    if (--holders() == 0) device::discard_shared(extent_);
}

void SharedBlock::withdraw() {
    holders() = 1;
    let_go();
}

void SharedBlock::let_go() {
    SharedBlock block = std::move(*this);
    // A spare from another job's memory would keep all of that alive.
    const bool is_kept = block.extent_.size <= largest_spare && block.extent_.segment == 0;
    if (!is_kept || !block.is_own_) block.drop_hold();
    if (!is_kept) return;
    std::optional<SharedBlock> oldest = spares().add(std::move(block));
    if (oldest && oldest->is_own_) oldest->drop_hold();
}

}  // namespace methane::rma
