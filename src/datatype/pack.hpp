// A buffer's packed form is its data bytes in type-map order. These functions work on any byte range of it
// and keep no state: finding the start of a range costs O(depth * log blocks). The range must lie inside
// the buffer. Only the first use of a type with a count above 1 allocates.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "base/copy.hpp"
#include "datatype/buffer.hpp"

namespace methane {

// These take copies of the buffers, so that a caller's can stay in registers.
void pack_scattered(ConstBuffer from, Count offset, std::span<std::byte> out);
void unpack_scattered(Buffer to, Count offset, std::span<const std::byte> in);
void copy_to_scattered(ConstBuffer from, Buffer to);

// Fills `out` with the packed bytes that start at `offset`.
inline void pack(const ConstBuffer& from, Count offset, std::span<std::byte> out) {
    if (!from.is_contiguous()) [[unlikely]]
        return pack_scattered(from, offset, out);
    copy_bytes(out.data(), from.data() + offset, out.size());
}

// Stores `in` as the packed bytes that start at `offset`. Gaps are never written.
inline void unpack(const Buffer& to, Count offset, std::span<const std::byte> in) {
    if (!to.is_contiguous()) [[unlikely]]
        return unpack_scattered(to, offset, in);
    copy_bytes(to.data() + offset, in.data(), in.size());
}

// Copies as many bytes as the smaller buffer holds. The two are either disjoint or the very same buffer.
inline void copy(const ConstBuffer& from, const Buffer& to) {
    if (from.address == to.address && from.type == to.type) return;
    if (!to.is_contiguous()) [[unlikely]]
        return copy_to_scattered(from, to);
    pack(from, 0, std::span(to.data(), std::min(from.bytes(), to.bytes())));
}

// Visits, in order and with neighbours joined, the runs that hold packed bytes [offset, offset + size) of
// consecutive elements of `type`. Displacements are from the first element's origin.
using RunVisitor = std::function<void(Count displacement, Count size)>;
void for_each_run(const Datatype& type, Count offset, Count size, const RunVisitor& visit);

}  // namespace methane
