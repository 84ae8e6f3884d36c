// A buffer's packed form is its data bytes in type-map order. These functions work on any byte range of it
// and keep no state: finding the start of a range costs O(depth * log blocks). The range must lie inside
// the buffer. Only the first use of a type with a count above 1 allocates.
#pragma once

#include <functional>
#include <span>

#include "base/copy.hpp"
#include "datatype/buffer.hpp"

namespace methane {

void pack_scattered(const ConstBuffer& from, Count offset, std::span<std::byte> out);
void unpack_scattered(const Buffer& to, Count offset, std::span<const std::byte> in);

// Fills `out` with the packed bytes that start at `offset`.
inline void pack(const ConstBuffer& from, Count offset, std::span<std::byte> out) {
    if (out.empty()) return;
    if (!from.is_contiguous()) return pack_scattered(from, offset, out);
    copy_bytes(out.data(), from.data() + offset, out.size());
}

// Stores `in` as the packed bytes that start at `offset`. Gaps are never written.
inline void unpack(const Buffer& to, Count offset, std::span<const std::byte> in) {
    if (in.empty()) return;
    if (!to.is_contiguous()) return unpack_scattered(to, offset, in);
    copy_bytes(to.data() + offset, in.data(), in.size());
}

// Copies as many bytes as the smaller buffer holds. The two are either disjoint or the very same buffer.
void copy(const ConstBuffer& from, const Buffer& to);

// Visits, in order and with neighbours joined, the runs that hold packed bytes [offset, offset + size) of
// consecutive elements of `type`. Displacements are from the first element's origin.
using RunVisitor = std::function<void(Count displacement, Count size)>;
void for_each_run(const Datatype& type, Count offset, Count size, const RunVisitor& visit);

}  // namespace methane
