// The words in which a program asks for a file and for its data.
#pragma once

#include "datatype/buffer.hpp"

namespace methane::io {

// The MPI_MODE_ bits.
namespace mode {
inline constexpr unsigned append = 1, create = 2, delete_on_close = 4, exclusive = 8, read_only = 16,
                          read_write = 32, sequential = 64, unique_open = 128, write_only = 256;
}

enum class Whence { start, current, end };

inline constexpr Count current_displacement = INT64_MIN;  // MPI_DISPLACEMENT_CURRENT

enum class Direction { read, write };

// What says where an access starts. `ordered` is the shared pointer, taken in rank order.
enum class Pointer { offset, individual, shared, ordered };

enum class Callers { one, all };

struct Access {
    Direction direction;
    Buffer buffer;  // a write only reads it
    Pointer pointer;
    Callers callers;
    Count offset = 0;  // in etypes, for Pointer::offset
};

}  // namespace methane::io
