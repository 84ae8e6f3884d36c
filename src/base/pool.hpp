// Memory for what comes and goes quickly: coroutine frames, scratch buffers, datatypes. Freed blocks are
// kept, up to a limit, so that a repeated call neither allocates nor faults pages in.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <vector>

#include "base/biased_lock.hpp"
#include "base/constants.hpp"

namespace methane {

// Spare blocks, by size.
class alignas(sharing_distance) Shelf {
public:
    // Aligned to a cache line. Throws ErrorClass::no_mem.
    void* take(std::size_t bytes) {
        const int size_class = class_of(bytes);
        {
            Guard guard(lock_);
            if (Spare* spare = spares_[size_class]) [[likely]] {
                spares_[size_class] = spare->next;
                spare_bytes_ -= std::size_t{1} << size_class;
                return spare;
            }
        }
        return allocate(bytes);
    }

    void give_back(void* block, std::size_t bytes) {
        const int size_class = class_of(bytes);
        const std::size_t size = std::size_t{1} << size_class;
        Guard guard(lock_);
        if (spare_bytes_ + size > most_spare_bytes) [[unlikely]]
            return make_room_for(block, bytes);
        spare_bytes_ += size;
        spares_[size_class] = new (block) Spare{spares_[size_class]};
    }

    void clear();

private:
    struct Spare {
        Spare* next;
    };
#ifdef __SANITIZE_ADDRESS__
    static constexpr std::size_t most_spare_bytes = 0;  // reuse would hide mistakes from the sanitizer
#else
    static constexpr std::size_t most_spare_bytes = 64 * mebibyte;
#endif

    static int class_of(std::size_t bytes) {
        return std::bit_width((bytes - (bytes != 0)) | (cache_line - 1));
    }
    static void* allocate(std::size_t bytes);
    void make_room_for(void* block, std::size_t bytes);
    void free_spares();

    SpinLock lock_;
    std::size_t spare_bytes_ = 0;
    std::array<Spare*, 65> spares_{};
};

class Pool {
public:
    void* take(std::size_t bytes) { return shelf_for(bytes).take(bytes); }
    void give_back(void* block, std::size_t bytes) { shelf_for(bytes).give_back(block, bytes); }
    void clear() {
        for (Shelf& shelf : shelves_) shelf.clear();
    }

private:
    // Threads would fight over one lock for short blocks. Long ones are too dear to keep for each thread.
    Shelf& shelf_for(std::size_t bytes) {
        constexpr std::size_t longest_kept_apart = 4 * kibibyte;
        return shelves_[bytes <= longest_kept_apart ? thread_number % shelves_.size() : 0];
    }

    std::array<Shelf, 8> shelves_;
};

[[gnu::visibility("hidden")]] inline constinit Pool pool;

// Objects of a derived class live in the pool.
struct Pooled {
    static void* operator new(std::size_t bytes) { return pool.take(bytes); }
    static void operator delete(void* block, std::size_t bytes) { pool.give_back(block, bytes); }
};

template <typename Value>
struct PoolAllocator {
    using value_type = Value;
    static constexpr std::size_t value_size = sizeof(Value);  // NOLINT(bugprone-sizeof-expression)

    PoolAllocator() = default;
    template <typename Other>
    PoolAllocator(const PoolAllocator<Other>&) {}
    Value* allocate(std::size_t number) { return static_cast<Value*>(pool.take(number * value_size)); }
    void deallocate(Value* values, std::size_t number) { pool.give_back(values, number * value_size); }
    bool operator==(const PoolAllocator&) const = default;
};

template <typename Value>
using PooledVector = std::vector<Value, PoolAllocator<Value>>;

}  // namespace methane
