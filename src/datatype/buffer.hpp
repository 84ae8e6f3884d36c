#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "datatype/datatype.hpp"

namespace methane {

// Adds as integers, because with MPI_BOTTOM the address is null and the displacement is absolute.
inline std::byte* displaced(void* address, Count displacement) {
    return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(address) + displacement);
}
inline const std::byte* displaced(const void* address, Count displacement) {
    return displaced(const_cast<void*>(address), displacement);
}

// `count` elements of `type`; element i has its origin at address + i * extent. Owns nothing.
struct ConstBuffer {
    const void* address = nullptr;
    Count count = 0;
    const Datatype* type = &byte_type();

    Count bytes() const { return count * type->size(); }
    bool is_contiguous() const { return type->is_contiguous(count); }
    const std::byte* data() const { return displaced(address, type->true_lower_bound()); }
    ConstBuffer slice(Count first_element, Count elements) const {
        return {displaced(address, first_element * type->extent()), elements, type};
    }
    bool operator==(const ConstBuffer&) const = default;
};

struct Buffer {
    void* address = nullptr;
    Count count = 0;
    const Datatype* type = &byte_type();

    Count bytes() const { return count * type->size(); }
    bool is_contiguous() const { return type->is_contiguous(count); }
    std::byte* data() const { return displaced(address, type->true_lower_bound()); }
    Buffer slice(Count first_element, Count elements) const {
        return {displaced(address, first_element * type->extent()), elements, type};
    }
    operator ConstBuffer() const { return {address, count, type}; }
};

inline Buffer bytes_at(void* address, Count size) { return {address, size, &byte_type()}; }
inline ConstBuffer bytes_at(const void* address, Count size) { return {address, size, &byte_type()}; }

// The displacements that `count` elements touch. To hold them in scratch memory of `size` bytes, use
// displaced(scratch, -start) as the address.
struct Footprint {
    Count start = 0;
    Count size = 0;
};

inline Footprint footprint(Count count, const Datatype& type) {
    if (count == 0 || type.size() == 0) return {};
    const Count reach = (count - 1) * type.extent();
    if (reach < 0) return {type.true_lower_bound() + reach, type.true_extent() - reach};
    return {type.true_lower_bound(), type.true_extent() + reach};
}

// The same with room at both ends, for memory that an op works on: users' functions assign whole C structs,
// also where the datatype names only some members.
inline Footprint footprint_for_op(Count count, const Datatype& type) {
    constexpr Count least = alignof(std::max_align_t), most = 64 * kibibyte;
    const Count margin = type.is_predefined() ? least : std::clamp(std::abs(type.extent()), least, most);
    const Footprint data = footprint(count, type);
    return {data.start - margin, data.size + 2 * margin};
}

}  // namespace methane
