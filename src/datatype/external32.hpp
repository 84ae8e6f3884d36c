// MPI's portable representation: big-endian, with a fixed size for each basic type and no padding.
// The packed side holds count * external_size_of(type) bytes.
#pragma once

#include "datatype/buffer.hpp"

namespace methane {

// An integer that is narrower in external32, such as a long, keeps its low bytes.
void pack_external32(const ConstBuffer& from, std::byte* out);
void unpack_external32(const Buffer& to, const std::byte* in);

}  // namespace methane
