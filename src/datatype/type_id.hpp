#pragma once

#include <cstddef>
#include <cstdint>

namespace methane {

// The predefined datatypes: MPI's names in lower case, with `_` after a keyword and `two_` for a leading 2.
// clang-format off
enum class TypeId : std::uint8_t {
    byte, packed, lb, ub,
    // C and C++
    char_, wchar, signed_char, unsigned_char, short_, unsigned_short, int_, unsigned_, long_, unsigned_long,
    long_long, unsigned_long_long, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
    aint, offset, count, float_, double_, long_double, c_bool, c_float_complex, c_double_complex,
    c_long_double_complex, cxx_bool, cxx_float_complex, cxx_double_complex, cxx_long_double_complex,
    c_float16, bfloat16,  // MPICH's extensions
    // Fortran
    character, integer, real, double_precision, complex, double_complex, logical,
    integer1, integer2, integer4, integer8, integer16, real2, real4, real8, real16,
    complex4, complex8, complex16, complex32, logical1, logical2, logical4, logical8, logical16,
    // A value and an index
    float_int, double_int, long_int, short_int, two_int, long_double_int,
    two_integer, two_real, two_double_precision,
    derived,  // any type without a name in MPI
};
// clang-format on

inline constexpr std::size_t predefined_type_count = static_cast<std::size_t>(TypeId::derived);

}  // namespace methane
