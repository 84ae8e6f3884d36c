#pragma once

#include <vector>

#include "datatype/datatype.hpp"

namespace methane {

// clang-format off
enum class Combiner {
    named, dup, contiguous, vector, hvector, indexed, hindexed, indexed_block, hindexed_block, struct_,
    subarray, darray, f90_real, f90_complex, f90_integer, resized, value_index,
};
// clang-format on

// The call that made a type, as MPI_Type_get_contents returns it.
struct Recipe {
    Combiner combiner = Combiner::named;
    std::vector<int> integers{};
    std::vector<Count> addresses{};
    std::vector<Count> large_counts{};
    std::vector<Ref<Datatype>> types{};
};

}  // namespace methane
