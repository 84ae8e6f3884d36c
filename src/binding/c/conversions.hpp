// The procedures that only concern how this ABI represents handles and statuses.
#pragma once

#include <cstring>

#include "binding/c/status.hpp"

namespace methane::c::raw {

inline int to_int(AnyHandle handle) { return handle.number; }
inline AnyHandle from_int(int number) { return number; }

inline void require_status(const void* status) {
#ifndef MPI_ABI_VERSION
    const bool is_fortran_ignore = status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE ||
                                   status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE;
    if (is_fortran_ignore) status = MPI_STATUS_IGNORE;
#endif
    Status::require(static_cast<const MPI_Status*>(status), "status");
}

// The statuses of C, of Fortran and of Fortran 2008 have one layout.
inline void copy_status(const void* from, void* to) {
    require_status(from);
    require_status(to);
    std::memmove(to, from, sizeof(MPI_Status));
}

inline void get_field(const MPI_Status* status, int MPI_Status::*field, int* value, const char* name) {
    require_status(status);
    if (!value) api::throw_null(name);
    *value = status->*field;
}

inline void set_field(MPI_Status* status, int MPI_Status::*field, int value) {
    require_status(status);
    status->*field = value;
}

inline void status_get_source(const MPI_Status* status, int* source) {
    get_field(status, &MPI_Status::MPI_SOURCE, source, "source");
}
inline void status_get_tag(const MPI_Status* status, int* tag) {
    get_field(status, &MPI_Status::MPI_TAG, tag, "tag");
}
inline void status_get_error(const MPI_Status* status, int* error) {
    get_field(status, &MPI_Status::MPI_ERROR, error, "error");
}

inline void status_set_source(MPI_Status* status, int source) {
    set_field(status, &MPI_Status::MPI_SOURCE, source);
}
inline void status_set_tag(MPI_Status* status, int tag) { set_field(status, &MPI_Status::MPI_TAG, tag); }
inline void status_set_error(MPI_Status* status, int error) {
    set_field(status, &MPI_Status::MPI_ERROR, error);
}

}  // namespace methane::c::raw
