// A queue of records from one process to another, with one writer and one reader.
//
// Each record takes one cell, a cache line that holds its flag, its header and a short payload, so that a
// small message is one transfer between cores. A longer payload lies in the ring's data area, or in a chunk.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "base/copy.hpp"
#include "shm/chunks.hpp"
#include "shm/machine.hpp"

namespace methane::shm {

inline constexpr std::size_t header_size = 16;
// A few lines travel fastest when the reader polls them along with their cell. More do through a chunk.
inline constexpr std::size_t longest_without_chunk = 6 * cache_line;
// In a stream no chunk comes back warm, and a near reader's prefetchers can follow the data area. A distant
// one's would take away the lines that the writer is about to fill.
inline constexpr std::size_t longest_streamed_without_chunk = 22 * cache_line;

// Two processes that send each other no more than this at a time are taking turns. More are a stream.
inline constexpr std::uint32_t records_in_a_turn = 2;

// A payload in a chunk may be published in parts, so that its reader can start sooner. They lie back to back,
// and the processor's prefetcher runs on from one into the next.
enum class Share : std::uint8_t { whole, part, last_part };

struct alignas(cache_line) Cell {
    static constexpr std::size_t capacity = 40;

    std::atomic<std::uint32_t> stamp;  // how many records had been written once this one was
    std::uint32_t kind_and_size;
    std::byte header[header_size];
    union {
        std::byte payload[capacity];
        struct {
            Chunk chunk;  // or 0 for the data area
            std::uint32_t offset;
            std::uint32_t note;  // the writer's to use
            Share share;
        } place;
    };
};
static_assert(sizeof(Cell) == cache_line);

// The start of a ring's extent. The cells follow, then the data area, and then its chunks.
struct RingControl {
    int writer, writer_inbox;  // who to answer
    std::uint64_t earlier_knock;
    std::atomic<bool> watched;  // if not, the writer must knock
    std::atomic<bool> is_near;  // the reader has found that the two cores share a cache
    alignas(sharing_distance) std::atomic<std::uint32_t> consumed;
    alignas(sharing_distance) ChunkReturns returns;
};

// A machine with more ranks has quadratically more rings, so they are smaller.
struct RingShape {
    explicit RingShape(int members)
        : cells(members <= 16   ? 1024
                : members <= 64 ? 256
                                : 64),
          data(1024 * (members <= 4 ? 128 : 32)),
          chunks(members <= 4 ? ChunkArea::most_chunks : 8) {}

    std::uint64_t data_start() const {
        return Segment::whole_pages(sizeof(RingControl) + cells * sizeof(Cell));
    }
    std::uint64_t chunks_start() const { return data_start() + data; }
    std::uint64_t bytes() const { return chunks_start() + chunks * chunk_size; }

    std::uint32_t cells, data, chunks;  // powers of two
};

// What both ends have: the ring's memory, and their place in it.
class RingEnd {
protected:
    RingEnd() = default;
    void attach(Machine& machine, std::uint64_t offset);
    Cell& next_cell() const { return cells_[count_ & cell_mask_]; }
    static std::uint32_t room_for(std::size_t size) {
        return static_cast<std::uint32_t>((size + cache_line - 1) / cache_line * cache_line);
    }

    Cell* cells_ = nullptr;
    std::uint32_t cell_mask_ = 0;
    std::uint32_t count_ = 0;  // records written or read; it wraps
    RingControl* control_ = nullptr;
    std::byte* data_ = nullptr;
    Machine* machine_ = nullptr;
    Member* other_ = nullptr;
    std::uint64_t offset_ = 0;
    ChunkArea chunk_area_;
    Mapping memory_;
};

class RingWriter : RingEnd {
public:
    bool is_open() const { return cells_ != nullptr; }
    void open(Machine& machine, int own_inbox, int reader, int reader_inbox);

    // Payloads of this size go faster through chunks, but a process may touch only so much memory for them.
    void ask_for_chunks(std::size_t size);
    // No record may be longer. Where rings are small, half of each chunk stays untouched.
    std::size_t largest_payload() const {
        const std::size_t data_size = data_mask_ + 1;
        return chunks.is_supplied() ? std::min(chunk_capacity, data_size) : data_size / 2;
    }

    bool is_reader_near() const { return control_->is_near.load(std::memory_order_relaxed); }

    // Where to put the next record's payload. Null if the ring is full or not open.
    // A long one is aligned like `source`, as copies between like addresses are the fastest.
    std::byte* claim(std::size_t size, const std::byte* source = nullptr) {
        if (count_ == count_limit_ && !reclaim()) return nullptr;
        if (size <= Cell::capacity) return next_cell().payload;
        return suits_data_area(size) ? claim_data(size) : claim_long(size, source);
    }

    // Follows the claim of a long payload.
    bool is_claim_in_readers_cache() const { return chunks.was_returned(claimed_chunk_); }
    // Likewise, or follows a part. Whether there are cells for a part and for the rest.
    bool can_divide_claim() { return claimed_chunk_ != 0 && (count_ + 1 != count_limit_ || reclaim()); }

    // Follows claim(). The cell is written last and in one go, since the reader is pulling on its line.
    template <typename Header>
    void publish(std::uint8_t kind, const Header& header, std::size_t size, std::uint32_t note = 0,
                 Share share = Share::whole) {
        static_assert(sizeof(Header) == header_size);
        Cell& cell = next_cell();
        if (size > Cell::capacity) cell.place = {claimed_chunk_, claimed_offset_, note, share};
        if (share == Share::part) claimed_offset_ += size;
        data_ends_[count_ & cell_mask_] = data_end_;
        copy_by_words(cell.header, header);
        cell.kind_and_size = static_cast<std::uint32_t>(size) << 8 | kind;
        cell.stamp.store(++count_, std::memory_order_release);

        // The next records then need not wait for their lines to be taken from the reader's cache.
        prefetch_for_writing(&cells_[(count_ + records_ahead) & cell_mask_]);
        prefetch_data(size);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (!control_->watched.load(std::memory_order_relaxed)) [[unlikely]]
            knock();
        machine_->doorbell().ring_if_wanted(other_->button);
    }

    // For an answer to a record of this size: starts to fetch the lines that it would take, except a chunk's.
    void prepare_for(std::size_t size) {
        if (!is_open()) return;
        start_of_turn_ = count_;
        prefetch_for_writing(&next_cell());
        prefetch_data(size);
    }
    std::uint32_t records_written() const { return count_; }
    bool is_drained() const {
        return !is_open() || control_->consumed.load(std::memory_order_relaxed) == count_;
    }

    ChunkStock chunks;

private:
    static constexpr std::uint32_t records_ahead = 4;

    bool is_streaming() const { return count_ - start_of_turn_ > records_in_a_turn; }
    bool suits_data_area(std::size_t size) const {
        return size <= longest_without_chunk ||
               (size <= longest_streamed_without_chunk && is_streaming() && is_reader_near());
    }
    [[gnu::always_inline]] void prefetch_data(std::size_t size) const {
        if (size <= Cell::capacity || !suits_data_area(size)) return;
        // The shortest follow each other faster than a line travels.
        const std::size_t ahead =
            size <= 2 * cache_line && is_streaming() ? records_ahead * room_for(size) : 0;
        for (std::size_t at = 0; at < size; at += cache_line)
            prefetch_for_writing(data_ + ((data_end_ + ahead + at) & data_mask_));
    }
    bool reclaim();
    void knock();
    std::byte* claim_long(std::size_t size, const std::byte* source);

    std::byte* claim_data(std::size_t size) {
        const std::uint32_t room = room_for(size);
        std::uint32_t start = data_end_;
        if ((start & data_mask_) + room > data_mask_ + 1)
            start += -start & data_mask_;  // skips to the next lap
        const auto fits = [&] { return start + room - data_freed_ <= data_mask_ + 1; };
        if (!fits() && !(reclaim() && fits())) return nullptr;
        data_end_ = start + room;
        claimed_chunk_ = 0;
        claimed_offset_ = start & data_mask_;
        return data_ + claimed_offset_;
    }

    std::uint32_t count_limit_ = 0, window_ = 0;  // so many records may be unread
    // Positions in the data area only grow (and wrap), and are masked to give offsets.
    std::uint32_t data_end_ = 0, data_freed_ = 0, data_mask_ = 0;
    std::uint32_t claimed_offset_ = 0, start_of_turn_ = 0;
    Chunk claimed_chunk_ = 0;
    std::unique_ptr<std::uint32_t[]> data_ends_;  // by cell
    int reader_inbox_ = 0;
};

struct Record {
    std::span<const std::byte> payload() const { return {data, size}; }

    std::uint8_t kind;
    const std::byte* header;
    // Not a span: g++ would store its two halves and load them as one, which stalls every message.
    const std::byte* data;
    std::size_t size;
    Chunk chunk = 0;
    std::uint32_t note = 0;  // only with a payload outside the cell
    Share share = Share::whole;
};

class RingReader : RingEnd {
public:
    RingReader(Machine& machine, std::uint64_t offset);

    RingControl& control() const { return *control_; }

    bool has_record() const { return next_cell().stamp.load(std::memory_order_acquire) == count_ + 1; }
    // The record stays valid until release(). `chunks` are those of the ring that goes the other way.
    Record take(ChunkStock& chunks) {
        const Cell& cell = next_cell();
        ++count_;
        const auto kind = static_cast<std::uint8_t>(cell.kind_and_size);
        const std::size_t size = cell.kind_and_size >> 8;
        if (size <= Cell::capacity) return {kind, cell.header, cell.payload, size};
        const auto [chunk, offset, note, share] = cell.place;
        if (chunk == 0) return {kind, cell.header, data_ + offset, size, chunk, note};

        chunks.learn_of(chunk_area_);
        return {kind, cell.header, chunks.address_of(chunk) + offset, size, chunk, note, share};
    }
    [[gnu::always_inline]] void fetch_next_cell() const { __builtin_prefetch(&next_cell()); }

    // While two processes take turns, the next records tend to be like the last. Polling their lines too
    // saves fetching one after the other. In a stream it would only take lines away from the writer.
    void expect_more_like(const Record& last, const RingWriter& answers) {
        if (answers_seen_ != answers.records_written())
            expects_two_ = taken_at_release_ - std::exchange(taken_before_turn_, taken_at_release_) > 1;
        answers_seen_ = answers.records_written();
        const std::size_t size = last.size;
        const bool is_likely = size > Cell::capacity && size <= longest_without_chunk &&
                               count_ - taken_before_turn_ <= records_in_a_turn;
        expected_ = is_likely
                        ? std::span(last.data + room_for(size), (expects_two_ ? room_for(size) : 0) + size)
                        : std::span<const std::byte>();
    }
    // g++ would drop a call that only prefetches.
    [[gnu::always_inline]] void fetch_expected_lines() const {
        if (expected_.empty()) return;
        if (expects_two_) __builtin_prefetch(&cells_[(count_ + 1) & cell_mask_]);
        for (std::size_t at = 0; at < expected_.size(); at += cache_line) __builtin_prefetch(&expected_[at]);
    }

    // For a record with a chunk, before release().
    void recycle(const Record& record, ChunkStock& chunks) {
        if (record.share != Share::part) chunks.keep_or_return(record.chunk, control_->returns);
    }
    // Gives the room of the records taken back to the writer, which may have gone to sleep for want of it.
    void release() {
        control_->consumed.store(taken_at_release_ = count_, std::memory_order_release);
        machine_->doorbell().ring_if_wanted(other_->button);
    }
    std::uint32_t records_taken() const { return count_; }

private:
    std::span<const std::byte> expected_;
    bool expects_two_ = false;
    std::uint32_t answers_seen_ = 0, taken_at_release_ = 0, taken_before_turn_ = 0;
};

}  // namespace methane::shm
