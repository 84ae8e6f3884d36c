#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace methane {

// Memory for objects of one size that come and go at a high rate. It grows to the most that were live at
// once. Not thread-safe.
template <std::size_t block_size>
class BlockPool {
public:
    void* take() {
        if (!free_) [[unlikely]]
            grow();
        return std::exchange(free_, free_->next);
    }
    void give(void* memory) { free_ = new (memory) Free{free_}; }

private:
    struct Free {
        Free* next;
    };
    struct alignas(std::max_align_t) Block {
        std::byte bytes[block_size];
    };
    static constexpr int blocks_per_slab = 64;

    [[gnu::noinline]] void grow() {
        Block* slab = slabs_.emplace_back(new Block[blocks_per_slab]).get();
        for (int index = blocks_per_slab; index-- > 0;) give(slab + index);
    }

    Free* free_ = nullptr;
    std::vector<std::unique_ptr<Block[]>> slabs_;
};

}  // namespace methane
