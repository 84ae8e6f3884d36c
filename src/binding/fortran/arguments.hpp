// Turns Fortran's arguments into C's; maint/api/fortran_arguments.txt says which gets what. The classes are
// used as temporaries: each converts to what C takes, and its destructor hands the result to Fortran after
// the call.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "binding/fortran/sentinels.hpp"

namespace methane::fortran {

// Error handlers for files, and readers of attributes, take the start of a wider value for an int.
static_assert(std::endian::native == std::endian::little && sizeof(MPI_Aint) == 8);

// Any Fortran subroutine.
using Procedure = void();

// A buffer of any type, which the standard calls a choice argument.
inline void* choice(void* address) {
    if (address == &common::first.bottom) return MPI_BOTTOM;
    return address == &common::first.in_place ? MPI_IN_PLACE : address;
}

// Memory that MPI takes over.
inline void* whole(void* address) {
    return address == &common::buffer_automatic ? MPI_BUFFER_AUTOMATIC : choice(address);
}

// All the interfaces lay out a status as C does.
inline MPI_Status* status_or_ignore(void* status) {
    const bool ignored = status == common::first.status_ignore || status == common::second.statuses_ignore ||
                         status == &f08::status_ignore || status == &f08::statuses_ignore;
    return ignored ? MPI_STATUS_IGNORE : static_cast<MPI_Status*>(status);
}

inline int* weights_or_none(int* weights) {
    if (weights == &common::unweighted || weights == &f08::unweighted) return MPI_UNWEIGHTED;
    return weights == &common::weights_empty || weights == &f08::weights_empty ? MPI_WEIGHTS_EMPTY : weights;
}

inline int* codes_or_ignore(int* codes) {
    const bool ignored = codes == &common::second.errcodes_ignore || codes == &f08::errcodes_ignore;
    return ignored ? MPI_ERRCODES_IGNORE : codes;
}

inline std::vector<MPI_Aint> widened(const int* addresses, int count) {
    return {addresses, addresses + std::max(count, 0)};
}

// Keeps the low half of an address, so that differences stay right.
class NarrowAddress {
public:
    explicit NarrowAddress(int* result) : result_(result) {}
    ~NarrowAddress() { *result_ = static_cast<int>(address_); }
    operator MPI_Aint*() { return &address_; }

private:
    int* result_;
    MPI_Aint address_ = 0;
};

// Outside mpi_f08, the argument for a detached buffer's address is the buffer itself, and is left alone.
class UnusedAddress {
public:
    operator void*() { return &address_; }

private:
    void* address_ = nullptr;
};

class DetachedBuffer {
public:
    explicit DetachedBuffer(MPI_Aint* result) : result_(result) {}
    ~DetachedBuffer() {
        *result_ =
            reinterpret_cast<MPI_Aint>(address_ == MPI_BUFFER_AUTOMATIC ? &f08::buffer_automatic : address_);
    }
    operator void*() { return &address_; }

private:
    MPI_Aint* result_;
    void* address_ = nullptr;
};

class FileVariable {
public:
    explicit FileVariable(int* handle) : handle_(handle), file_(PMPI_File_f2c(*handle)) {}
    ~FileVariable() { *handle_ = PMPI_File_c2f(file_); }
    operator MPI_File*() { return &file_; }

private:
    int* handle_;
    MPI_File file_;
};

class OneBasedIndex {
public:
    explicit OneBasedIndex(int* index) : index_(index) { *index = MPI_UNDEFINED; }
    ~OneBasedIndex() {
        if (*index_ != MPI_UNDEFINED) ++*index_;
    }
    operator int*() const { return index_; }

private:
    int* index_;
};

class OneBasedIndices {
public:
    OneBasedIndices(int* indices, int* count) : indices_(indices), count_(count) { *count = MPI_UNDEFINED; }
    ~OneBasedIndices() {
        for (int i = 0; i < *count_; ++i) ++indices_[i];
    }
    operator int*() const { return indices_; }

private:
    int *indices_, *count_;
};

}  // namespace methane::fortran
