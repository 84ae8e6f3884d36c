#include "binding/c/timing.hpp"

#include <mpi.h>

#include <new>

#include "mpi/profiling.hpp"

namespace methane::c {

TimedCall::TimedCall(const char* name, Family family, Count bytes, int peer)
    : call_{name, family, bytes, peer}, start_(diagnosis::now()) {
    is_in_timed_call = true;
}

TimedCall::~TimedCall() {
    is_in_timed_call = false;
    try {
        profiling::record(call_, start_);
    } catch (const std::bad_alloc&) {  // the call itself has succeeded
    }
}

Count payload(const void* buffer, Count count, AnyHandle datatype) {
    if (buffer == MPI_IN_PLACE || count < 0) return -1;
    if (count == 0) return 0;
    const Datatype* const type = Handle<Datatype>::find(datatype);
    Count bytes = 0;
    return type && !__builtin_mul_overflow(count, type->size(), &bytes) ? bytes : -1;
}

}  // namespace methane::c
