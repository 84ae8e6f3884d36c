#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/biased_lock.hpp"
#include "base/error.hpp"

namespace methane::c {

// Gives out 32-bit handles made of a fixed prefix, a generation and an index, from the top down. A slot's
// generation advances when it is reused, so a stale handle finds nothing until the generation wraps.
// Slots never move and are never freed, so look-ups take no lock.
template <typename Value, int index_bits, int generation_bits>
class SlotTable {
public:
    static constexpr std::uint32_t capacity = 1u << index_bits;

    struct Slot {
        // The complement of the handle while it is closed: that has another index, so it matches nothing.
        std::atomic<std::uint32_t> key;
        std::uint32_t next_free = none;
        Value value{};

        void open(std::uint32_t handle) { key.store(handle, std::memory_order_release); }
        void close(std::uint32_t handle) { key.store(~handle, std::memory_order_relaxed); }
    };

    constexpr SlotTable(std::uint32_t prefix, const char* plural_name)
        : prefix_(prefix << (index_bits + generation_bits)), plural_name_(plural_name) {}

    Value* find(std::uint32_t handle) const {
        Slot* chunk = chunk_of(handle);
        if (!chunk) return nullptr;
        Slot& slot = chunk[handle % chunk_size];
        return slot.key.load(std::memory_order_acquire) == handle ? &slot.value : nullptr;
    }

    // The slot of a handle that reserve() returned.
    Slot& slot(std::uint32_t handle) const { return chunk_of(handle)[handle % chunk_size]; }

    // Returns a new handle and its slot, which is still closed.
    [[gnu::always_inline]] std::pair<std::uint32_t, Slot&> reserve() {
        std::uint32_t handle = take_from(thread_number % shard_count);
        if (handle == none) [[unlikely]]
            handle = take_from_any();
        return {handle, slot(handle)};
    }

    [[gnu::always_inline]] void recycle(std::uint32_t handle, Slot& closed) {
        Shard& home = shards_[homes_[handle % capacity / chunk_size]];
        const BiasedGuard guard(home.lock);
        const std::uint32_t successor = (handle & ~generation_mask) | ((handle + capacity) & generation_mask);
        closed.next_free = std::exchange(home.first_free, successor);
    }

    // Linear in the most slots that were ever in use.
    std::size_t count_open() const {
        return count_open([](const Value&) { return true; });
    }
    template <typename Test>
    std::size_t count_open(Test counts) const {
        std::size_t count = 0;
        for (std::uint32_t index = 0; index < capacity && chunk_of(index); ++index)
            count += slot(index).key.load(std::memory_order_relaxed) % capacity == index &&
                             counts(slot(index).value)
                         ? 1
                         : 0;
        return count;
    }

    bool has_prefix(std::uint32_t handle) const {
        return (handle & ~generation_mask) / capacity == prefix_ / capacity;
    }

private:
    static constexpr std::uint32_t none = 0;  // no prefix is zero
    static constexpr std::uint32_t chunk_size = 1024;
    static constexpr std::uint32_t generation_mask = ((1u << generation_bits) - 1) << index_bits;

    // Each thread takes from a free list of its own, as far as they go, so that threads share no cache line.
    static constexpr unsigned shard_count = 8;
    struct alignas(sharing_distance) Shard {
        std::uint32_t first_free = none;  // the handle that the next reservation gets
        BiasedLock lock;
    };

    Slot* chunk_of(std::uint32_t handle) const {
        return chunks_[handle % capacity / chunk_size].load(std::memory_order_acquire);
    }

    // Returns `none` if the shard is empty and the table cannot grow.
    [[gnu::always_inline]] std::uint32_t take_from(unsigned index) {
        Shard& shard = shards_[index];
        const BiasedGuard guard(shard.lock);
        if (shard.first_free == none && !grow(index)) [[unlikely]]
            return none;
        return std::exchange(shard.first_free, slot(shard.first_free).next_free);
    }

    [[gnu::noinline]] std::uint32_t take_from_any() {
        for (unsigned index = 0; index < shard_count; ++index)
            if (const std::uint32_t handle = take_from(index); handle != none) return handle;
        throw Error(ErrorClass::no_mem, "{} {} exist, which is the limit; free some first", capacity,
                    plural_name_);
    }

    [[gnu::noinline]] bool grow(unsigned shard) {
        const Guard guard(growth_lock_);
        if (size_ == capacity) return false;
        Slot* chunk = new Slot[chunk_size];
        for (std::uint32_t offset = chunk_size; offset-- > 0;) {
            const std::uint32_t handle = prefix_ | (size_ + offset);
            chunk[offset].close(handle);
            chunk[offset].next_free = std::exchange(shards_[shard].first_free, handle);
        }
        homes_[size_ / chunk_size] = static_cast<std::uint8_t>(shard);
        chunks_[size_ / chunk_size].store(chunk, std::memory_order_release);
        size_ += chunk_size;
        return true;
    }

    std::array<Shard, shard_count> shards_{};
    std::uint32_t prefix_;
    const char* plural_name_;
    SpinLock growth_lock_;
    std::uint32_t size_ = 0;
    std::array<std::uint8_t, capacity / chunk_size> homes_{};  // the shard of each chunk
    std::array<std::atomic<Slot*>, capacity / chunk_size> chunks_{};
};

}  // namespace methane::c
