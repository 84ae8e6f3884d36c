#pragma once

#include <string_view>

#include "base/error.hpp"

namespace methane {

// What MPI_Error_string says of a class.
std::string_view error_text(ErrorClass error_class);

}  // namespace methane
