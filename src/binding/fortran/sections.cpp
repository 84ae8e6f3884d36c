#include "binding/fortran/sections.hpp"

#include <algorithm>

#include "binding/fortran/staged_requests.hpp"

namespace methane::fortran {

// Not inline, since hundreds of routines would each have a copy.
Sections::~Sections() = default;

void* Sections::whole(const Descriptor& array) {
    if (!Section(array).is_contiguous())
        throw Refusal{MPI_ERR_BUFFER, "the memory is an array section with gaps, but must be contiguous"};
    return array.address() == &f08::buffer_automatic ? MPI_BUFFER_AUTOMATIC : array.address();
}

void* Sections::staged(const Descriptor& array, Access access) {
    if (Section(array).is_contiguous()) return array.address();
    if (lifetime_ == Lifetime::unknown)
        throw Refusal{
            MPI_ERR_UNSUPPORTED_OPERATION,
            "items of the datatype, or partitions, would straddle the gaps of the array section; pass the "
            "whole array, with a datatype that describes the section"};
    const StagedSection& copy = copies_.emplace_back(array, access, lifetime_ != Lifetime::call);
    copy.copy_in();
    return copy.data();
}

Message Sections::described(const Descriptor& array, Access access, MPI_Count count, MPI_Datatype datatype,
                            int repeats) {
    const Section section(array);
    const Message as_given{array.address(), count, datatype};
    // C reports what is wrong with these.
    if (section.is_contiguous() || count <= 0 || repeats <= 0 || datatype == MPI_DATATYPE_NULL)
        return as_given;
    MPI_Aint lower = 0, extent = 0, data_start = 0, data_size = 0;
    if (PMPI_Type_get_extent(datatype, &lower, &extent) != MPI_SUCCESS) return as_given;
    PMPI_Type_get_true_extent(datatype, &data_start, &data_size);
    if (data_size == 0) return as_given;

    const __int128 last_item = (__int128{count} * repeats - 1) * extent;
    const __int128 start = data_start + std::min<__int128>(last_item, 0);
    const __int128 end = data_start + data_size + std::max<__int128>(last_item, 0);
    if (start < 0 || end > section.size())
        throw Refusal{MPI_ERR_BUFFER, "the count and the datatype reach outside the array section"};
    if (end <= section.run_size()) return as_given;

    if (data_start + data_size <= extent && section.run_size() % extent == 0)
        if (const auto type = section.type_of(count, datatype, extent, repeats > 1, types_))
            return {as_given.address, 1, *type};
    return {staged(array, access), count, datatype};
}

void Sections::finish(int code, const MPI_Request* request) {
    if (lifetime_ == Lifetime::call) {
        for (const StagedSection& copy : copies_) copy.copy_back();
    } else if (code == MPI_SUCCESS && !copies_.empty()) {
        keep_for_request(*request, std::move(copies_), lifetime_ == Lifetime::persistent_request);
    }
}

}  // namespace methane::fortran
