#pragma once

#include <fmt/core.h>

namespace methane::tools {

// "1 node", "2 nodes"
template <typename Number>
std::string counted(Number number, std::string_view noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace methane::tools
