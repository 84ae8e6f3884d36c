// Buffers for long payloads, which the two rings between a pair of processes share.
//
// Writing is cheapest into lines that the other core has not read since this one had them. So a reader keeps
// the chunk that it has just emptied for its own next message, and gives chunks back only when it has plenty.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace methane::shm {

// Its offset in the segment, which is never 0.
using Chunk = std::uint64_t;
inline constexpr std::size_t chunk_capacity = 64 * 1024;
// A payload starts somewhere in the line at this offset. Copies are slow between addresses that lie nearly
// equally far into their pages, and programs' buffers tend to start near the top of one.
inline constexpr std::uint32_t start_in_chunk = 2048;
inline constexpr std::size_t chunk_size = chunk_capacity + 2 * std::size_t{start_in_chunk};  // whole pages

// The chunks that came with one ring, as this process has mapped them.
struct ChunkArea {
    static constexpr std::uint32_t most_chunks = 32;

    bool holds(Chunk chunk) const { return chunk - first < count * chunk_size; }

    Chunk first = 0;
    std::byte* data = nullptr;
    std::uint32_t count = 0;
};

// In shared memory: the way back from a ring's reader to its writer. It has room for all of the pair's
// chunks.
struct ChunkReturns {
    static constexpr std::uint32_t capacity = 2 * ChunkArea::most_chunks;

    std::atomic<std::uint32_t> count;
    Chunk chunks[capacity];
};

// The chunks that one process of a pair may fill.
class ChunkStock {
public:
    bool is_supplied() const { return own_.count > 0; }
    void supply(const ChunkArea& own, const ChunkReturns& from_reader) {
        own_ = own;
        from_reader_ = &from_reader;
        for (std::uint32_t index = own.count; index-- > 0;)
            spare_.push_back({own.first + index * chunk_size, false});
    }
    void learn_of(const ChunkArea& others) { others_ = others; }

    std::byte* address_of(Chunk chunk) const {
        const ChunkArea& area = own_.holds(chunk) ? own_ : others_;
        return area.data + (chunk - area.first);
    }

    // 0 if there is none for now.
    Chunk take() {
        if (spare_.empty() && is_supplied()) collect();
        if (spare_.empty()) return 0;
        taken_ = spare_.back();
        spare_.pop_back();
        return taken_.chunk;
    }
    // Whether the other process was the last to read this one, which take() has just given out.
    bool was_returned(Chunk chunk) const { return chunk == taken_.chunk && taken_.was_returned; }

    // For a chunk that has been read.
    void keep_or_return(Chunk chunk, ChunkReturns& to_writer) {
        if (is_short_of_chunks()) return spare_.push_back({chunk, false});
        const std::uint32_t count = to_writer.count.load(std::memory_order_relaxed);
        to_writer.chunks[count % ChunkReturns::capacity] = chunk;
        to_writer.count.store(count + 1, std::memory_order_release);
    }

private:
    struct Spare {
        Chunk chunk = 0;
        bool was_returned = false;
    };

    void collect() {
        const std::uint32_t returned = from_reader_->count.load(std::memory_order_acquire);
        while (collected_ != returned)
            spare_.push_back({from_reader_->chunks[collected_++ % ChunkReturns::capacity], true});
    }

    // Counting those that wait to be collected, a process holds at most three quarters of the pair's chunks.
    // So the other is never left without.
    bool is_short_of_chunks() {
        if (!is_supplied()) return false;
        collect();
        return spare_.size() < own_.count + own_.count / 2;
    }

    const ChunkReturns* from_reader_ = nullptr;
    ChunkArea own_, others_;
    std::vector<Spare> spare_;  // the last read is the first filled
    Spare taken_;
    std::uint32_t collected_ = 0;
};

}  // namespace methane::shm
