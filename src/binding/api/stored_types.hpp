#pragma once

#include "io/representation.hpp"

namespace methane::api {

// A type as it lies in a file: made again from its recipe, with each basic type's stored size and no padding.
// So displacements that count elements scale with them, and those in bytes stay.
Ref<const Datatype> stored_form(const Datatype& type, const io::Representation& representation);

}  // namespace methane::api
