// This folder is compiled once for each ABI, with that ABI's mpi.h. Handles are ints in MPICH's and pointers
// in the standard one, but in both they only carry a 32-bit number.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace methane::c {

#ifdef MPI_ABI_VERSION
inline constexpr bool is_standard_abi = true;
#else
inline constexpr bool is_standard_abi = false;
#endif

// A handle's number, on its way from or to whichever C type the handle has.
struct AnyHandle {
    constexpr AnyHandle(int handle) : number(handle) {}
    template <typename Tag>
    AnyHandle(Tag* handle) : number(static_cast<int>(reinterpret_cast<std::intptr_t>(handle))) {}

    constexpr operator int() const { return number; }
    template <typename Tag>
    operator Tag*() const {
        return reinterpret_cast<Tag*>(static_cast<std::intptr_t>(number));
    }

    int number;
};

}  // namespace methane::c
