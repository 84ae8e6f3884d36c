// Finds the predefined type that fits a description.
#pragma once

#include "datatype/datatype.hpp"

namespace methane {

enum class TypeClass { integer, real, complex, logical };

// Throws if Fortran has no such type.
Datatype& type_of_size(TypeClass type_class, Count size);

// The type that Fortran's selected_int_kind or selected_real_kind picks. One of the two numbers may be
// `undefined`; integers have no precision.
const Datatype& type_of_kind(TypeClass type_class, int precision, int range);

// Null if MPI names no such pair.
Datatype* pair_type_of(const Datatype& value, const Datatype& index);

}  // namespace methane
