// How gfortran passes an assumed-rank argument to a procedure that is not bind(c). MPICH's mpi_f08 takes its
// buffers in this way, so the layout is part of the ABI.
#pragma once

#include <cstddef>

#include "binding/fortran/sentinels.hpp"

namespace methane::fortran {

struct Descriptor {
    struct Dimension {
        std::ptrdiff_t stride, lower, upper;  // the stride counts elements

        // Negative in the last dimension of an assumed-size array.
        std::ptrdiff_t extent() const { return upper - lower + 1; }
    };
    static constexpr signed char character_type = 6;

    char* first;
    std::ptrdiff_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    std::ptrdiff_t span;       // only for pointers; gfortran 15 leaves it undefined after `a = reshape(...)`
    Dimension dimensions[15];  // only `rank` of them exist

    std::ptrdiff_t byte_stride(int dimension) const { return dimensions[dimension].stride * element_size; }

    bool is_scalar_or_dense_vector() const { return rank == 0 || (rank == 1 && dimensions[0].stride == 1); }

    // Where it starts, as C would say it.
    void* address() const {
        const void* address = first;
        if (address == &f08::bottom) return MPI_BOTTOM;
        return address == &f08::in_place ? MPI_IN_PLACE : first;
    }
};

}  // namespace methane::fortran
