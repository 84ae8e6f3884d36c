#include "shm/ring.hpp"

#include "base/settings.hpp"

namespace methane::shm {

void RingEnd::attach(Machine& machine, std::uint64_t offset) {
    const RingShape shape(machine.size());
    memory_ = machine.segment().map({offset, shape.bytes()});
    machine_ = &machine;
    offset_ = offset;
    control_ = reinterpret_cast<RingControl*>(memory_.data());
    cells_ = reinterpret_cast<Cell*>(control_ + 1);
    cell_mask_ = shape.cells - 1;
    data_ = memory_.data() + shape.data_start();
    chunk_area_ = {offset + shape.chunks_start(), memory_.data() + shape.chunks_start(), shape.chunks};
}

void RingWriter::open(Machine& machine, int own_inbox, int reader, int reader_inbox) {
    const RingShape shape(machine.size());
    data_ends_ = std::make_unique<std::uint32_t[]>(shape.cells);
    attach(machine, machine.segment().reserve(shape.bytes()).offset);
    other_ = &machine.member(reader);
    reader_inbox_ = reader_inbox;
    // How much of the ring is used is the writer's affair, so ranks need not agree on it.
    const bool is_scarce = *settings().buffering == "scarce";
    count_limit_ = window_ = is_scarce ? 4 : shape.cells;
    data_mask_ = (is_scarce ? 4096 : shape.data) - 1;
    control_->writer = machine.own_index();
    control_->writer_inbox = own_inbox;
}

void RingWriter::ask_for_chunks(std::size_t size) {
    constexpr std::size_t longest_modest = 2048;
    if (chunks.is_supplied() || size <= longest_without_chunk) return;
    // Rings with long payloads gain the most, so half of the grants are kept for them.
    if (machine_->grant_chunks(size > longest_modest ? 0 : Machine::chunk_grants / 2))
        chunks.supply(chunk_area_, control_->returns);
}

std::byte* RingWriter::claim_long(std::size_t size, const std::byte* source) {
    ask_for_chunks(size);
    claimed_chunk_ = chunks.take();
    claimed_offset_ = start_in_chunk + reinterpret_cast<std::uintptr_t>(source) % cache_line;
    if (claimed_chunk_ != 0) return chunks.address_of(claimed_chunk_) + claimed_offset_;
    return size <= (data_mask_ + 1) / 2 ? claim_data(size) : nullptr;
}

// Reads the reader's count, which costs a cache miss, so only when the ring looks full.
bool RingWriter::reclaim() {
    if (!is_open()) return false;
    const std::uint32_t consumed = control_->consumed.load(std::memory_order_acquire);
    const std::uint32_t limit = consumed + window_;
    if (limit == count_limit_) return false;
    count_limit_ = limit;
    data_freed_ = data_ends_[(consumed - 1) & cell_mask_];
    return true;
}

void RingWriter::knock() {
    if (control_->watched.exchange(true)) return;
    std::atomic<std::uint64_t>& newest = other_->knocks[reader_inbox_].newest;
    control_->earlier_knock = newest.load();
    while (!newest.compare_exchange_weak(control_->earlier_knock, offset_)) continue;
}

RingReader::RingReader(Machine& machine, std::uint64_t offset) {
    attach(machine, offset);
    other_ = &machine.member(control_->writer);
}

}  // namespace methane::shm
