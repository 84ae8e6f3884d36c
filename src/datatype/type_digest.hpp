// A type signature in 32 bits, for checking that two ranks describe the same data alike.
#pragma once

#include <string>

#include "datatype/buffer.hpp"

namespace methane {

// Exact for data of one basic type. Of a mixture it keeps the first two types, and a hash of the sequence.
enum class TypeDigest : std::uint32_t { any = 0 };  // for no data, and for MPI_PACKED

// Of the first `bytes` packed bytes of consecutive elements. Linear in the basic elements of one of them.
TypeDigest digest_of(const Datatype& type, Count bytes);
inline TypeDigest digest_of(const ConstBuffer& data) { return digest_of(*data.type, data.bytes()); }

inline bool contradict(TypeDigest one, TypeDigest other) {
    return one != other && one != TypeDigest::any && other != TypeDigest::any;
}

// "MPI_INT", or "a mixture that starts with MPI_INT and MPI_DOUBLE". Any bits are safe to describe.
std::string describe(TypeDigest digest);

}  // namespace methane
