#include "binding/api/collective_arguments.hpp"

#include <algorithm>

#include "mpi/hints.hpp"

namespace methane::api {

coll::Hints Form::hints() const { return info_ ? collective_hints_in(info_->entries()) : coll::Hints(); }

void throw_invalid_type(const char* name) {
    throw Error(ErrorClass::type, "{} is MPI_DATATYPE_NULL, was freed, or is no datatype", name);
}

coll::Blocks VaryingBlocks::check(const void* address, CountArray counts, CountArray displacements,
                                  const Datatype& type, int number, const Names& names) {
    require_array(counts.data(), number, names.counts);
    require_array(displacements.data(), number, names.displacements);
    layout_.counts = counts;
    layout_.displacements = displacements;
    const auto blocks = coll::Blocks::varying(const_cast<void*>(address), type, layout_);
    Count most = 0;
    for (int index = 0; index < number; ++index) {
        if (counts[index] < 0)
            throw Error(ErrorClass::count, "{}[{}] is {}, which is negative", names.counts, index,
                        counts[index]);
        most = std::max(most, counts[index]);
    }
    // With one type and one address, the longest block stands for all.
    if (address && !layout_.types && number > 0) {
        check_buffer(address, most, type);
        return blocks;
    }
    for (int index = 0; index < number; ++index) {
        // With MPI_BOTTOM the displacement is the address.
        const Buffer block = blocks[index];
        check_buffer(address ? address : block.address, block.count, *block.type);
    }
    return blocks;
}

coll::Blocks VaryingBlocks::check(const void* address, CountArray counts, CountArray displacements,
                                  Array<Datatype> types, int number, const Names& names) {
    require_array(counts.data(), number, names.counts);
    types.require(number, names.types);
    types_.resize(number);
    // Programs pass MPI_DATATYPE_NULL with a count of zero.
    for (int index = 0; index < number; ++index)
        types_[index] = counts[index] == 0 ? &byte_type() : &types[index];
    layout_.types = types_.data();
    return check(address, counts, displacements, byte_type(), number, names);
}

coll::Blocks VaryingBlocks::check_adjacent(const void* address, CountArray counts, const Datatype& type,
                                           int number) {
    require_array(counts.data(), number, receiving.counts);
    displacements_.resize(number + 1);
    for (int index = 0; index < number; ++index) {
        if (__builtin_add_overflow(displacements_[index], counts[index], &displacements_[index + 1]))
            throw Error(ErrorClass::count, "the {} add up to more than 2^63", receiving.counts);
    }
    const coll::Blocks blocks = check(address, counts, displacements_.data(), type, number, receiving);
    check_buffer(address, displacements_.back(), type);
    return blocks;
}

}  // namespace methane::api
