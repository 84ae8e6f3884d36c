// Hooks that print what they hear. With them, the minimal netmod becomes the one named "listening".
#pragma once

#include <map>

#include "netmod/collectives.hpp"
#include "netmod/support.hpp"

namespace methane::netmod {

// Numbers objects in the order in which they are first heard of.
inline std::size_t number_of(std::uintptr_t name) {
    static std::map<std::uintptr_t, std::size_t> numbers;
    return numbers.emplace(name, numbers.size()).first->second;
}

constexpr Netmod with_listening_hooks(Netmod table) {
    table.name = "listening";
    table.datatype_committed = [](const DatatypeDescription& type) {
        fmt::print("datatype {}: {} bytes over {}, {} gaps\n", number_of(type.name), type.size, type.extent,
                   type.contiguous ? "without" : "with");
    };
    table.datatype_freed = [](std::uintptr_t name) { fmt::print("datatype {} freed\n", number_of(name)); };
    table.op_created = [](const OpDescription& op) {
        fmt::print("op {}: {}\n", number_of(op.name), op.commutative ? "commutes" : "does not commute");
    };
    table.op_freed = [](std::uintptr_t name) { fmt::print("op {} freed\n", number_of(name)); };
    return table;
}

}  // namespace methane::netmod
