// The buffers of one call from mpi_f08. A section with gaps reaches C as a datatype where one can describe
// it, and otherwise as a contiguous copy.
#pragma once

#include "binding/fortran/section.hpp"

namespace methane::fortran {

// For how long MPI uses a call's buffers. A copy is possible only if we see the end of that.
enum class Lifetime { call, request, persistent_request, unknown };

struct Message {
    void* address;
    MPI_Count count;
    MPI_Datatype datatype;
};

// The first three functions throw Refusal.
class Sections {
public:
    explicit Sections(Lifetime lifetime) : lifetime_(lifetime) {}
    ~Sections();

    // Memory that MPI takes over, which must have no gaps.
    static void* whole(const Descriptor& array);
    void* staged(const Descriptor& array, Access access);
    // For a buffer of which MPI uses `repeats` times `count` items of `datatype`.
    Message described(const Descriptor& array, Access access, MPI_Count count, MPI_Datatype datatype,
                      int repeats = 1);

    // After the call. Copies go back to their sections now, or when `request` completes.
    void finish(int code, const MPI_Request* request);

private:
    Lifetime lifetime_;
    OwnedTypes types_;
    std::vector<StagedSection> copies_;
};

}  // namespace methane::fortran
