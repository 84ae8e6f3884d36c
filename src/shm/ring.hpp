// A queue of records from one process to another, with one writer and one reader.
//
// Each record takes one cell, a cache line that holds its flag, its header and a short payload, so that a
// small message is one transfer between cores. A longer payload lies in the ring's data area.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <span>

#include "shm/machine.hpp"

namespace methane::shm {

inline constexpr std::size_t header_size = 16;

struct alignas(cache_line) Cell {
    static constexpr std::size_t capacity = 40;

    std::atomic<std::uint32_t> stamp;  // how many records had been written once this one was
    std::uint32_t kind_and_size;
    std::byte header[header_size];
    union {
        std::byte payload[capacity];
        std::uint32_t data_offset;
    };
};
static_assert(sizeof(Cell) == cache_line);

// The start of a ring's extent. The cells follow, and then the data area.
struct RingControl {
    int writer, writer_inbox;  // who to answer
    std::uint64_t earlier_knock;
    std::atomic<bool> watched;  // if not, the writer must knock
    alignas(sharing_distance) std::atomic<std::uint32_t> consumed;
};

// A machine with more ranks has quadratically more rings, so they are smaller.
struct RingShape {
    static constexpr std::uint32_t narrow_data = 32 * 1024;

    explicit RingShape(int members)
        : cells(members <= 16 ? 1024 : members <= 64 ? 256 : 64), wide_data(1024 * (members <= 4 ? 1024 : 256)) {}

    std::uint64_t data_start() const {
        return Segment::whole_pages(sizeof(RingControl) + cells * sizeof(Cell));
    }
    std::uint64_t bytes() const { return data_start() + wide_data; }

    std::uint32_t cells, wide_data;  // powers of two
};

// What both ends have: the ring's memory, and their place in it.
class RingEnd {
protected:
    RingEnd() = default;
    void attach(Machine& machine, std::uint64_t offset);
    Cell& next_cell() const { return cells_[count_ & cell_mask_]; }

    Cell* cells_ = nullptr;
    std::uint32_t cell_mask_ = 0;
    std::uint32_t count_ = 0;  // records written or read; it wraps
    RingControl* control_ = nullptr;
    std::byte* data_ = nullptr;
    Machine* machine_ = nullptr;
    Member* other_ = nullptr;
    std::uint64_t offset_ = 0;
    Mapping memory_;
};

class RingWriter : RingEnd {
public:
    bool is_open() const { return cells_ != nullptr; }
    void open(Machine& machine, int own_inbox, int reader, int reader_inbox);

    // No record may be longer.
    std::size_t largest_payload() const { return window_ / 2; }
    // Uses the whole data area from now on, if the process can spare the memory.
    void widen();

    // Where to put the next record's payload. Null if the ring is full or not open.
    std::byte* claim(std::size_t size) {
        if (count_ == count_limit_ && !reclaim()) return nullptr;
        return size <= Cell::capacity ? next_cell().payload : claim_data(size);
    }

    // Follows claim(). The cell is written last and in one go, since the reader is pulling on its line.
    template <typename Header>
    void publish(std::uint8_t kind, const Header& header, std::size_t size) {
        static_assert(sizeof(Header) == header_size);
        Cell& cell = next_cell();
        if (size > Cell::capacity) cell.data_offset = claimed_offset_;
        data_ends_[count_ & cell_mask_] = data_end_;
        std::memcpy(cell.header, &header, header_size);
        cell.kind_and_size = static_cast<std::uint32_t>(size) << 8 | kind;
        cell.stamp.store(++count_, std::memory_order_release);

        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (!control_->watched.load(std::memory_order_relaxed)) [[unlikely]]
            knock();
        machine_->doorbell().ring_if_wanted(other_->button);
    }

private:
    bool reclaim();
    void knock();

    std::byte* claim_data(std::size_t size) {
        const auto room = static_cast<std::uint32_t>((size + cache_line - 1) / cache_line * cache_line);
        std::uint32_t start = data_end_;
        if ((start & data_mask_) + room > window_) start += -start & data_mask_;
        const auto fits = [&] { return start + room - data_freed_ <= data_mask_ + 1; };
        if (!fits() && !(reclaim() && fits())) return nullptr;
        data_end_ = start + room;
        claimed_offset_ = start & data_mask_;
        return data_ + claimed_offset_;
    }

    std::uint32_t count_limit_ = 0;
    // Data positions only grow (and wrap). A lap covers `window_` bytes of the area and skips the rest.
    std::uint32_t data_end_ = 0, data_freed_ = 0, claimed_offset_ = 0;
    std::uint32_t window_ = RingShape::narrow_data, data_mask_ = 0;
    std::unique_ptr<std::uint32_t[]> data_ends_;  // by cell
    int reader_inbox_ = 0;
};

struct Record {
    std::uint8_t kind;
    const std::byte* header;
    std::span<const std::byte> payload;
};

class RingReader : RingEnd {
public:
    RingReader(Machine& machine, std::uint64_t offset);

    RingControl& control() const { return *control_; }

    bool has_record() const { return next_cell().stamp.load(std::memory_order_acquire) == count_ + 1; }
    // The record stays valid until release().
    Record take() {
        const Cell& cell = next_cell();
        ++count_;
        const std::size_t size = cell.kind_and_size >> 8;
        const std::byte* payload = size <= Cell::capacity ? cell.payload : data_ + cell.data_offset;
        return {static_cast<std::uint8_t>(cell.kind_and_size), cell.header, {payload, size}};
    }
    // Gives the room of the records taken back to the writer, which may have gone to sleep for want of it.
    void release() {
        control_->consumed.store(count_, std::memory_order_release);
        machine_->doorbell().ring_if_wanted(other_->button);
    }
    std::uint32_t records_taken() const { return count_; }
};

}  // namespace methane::shm
