#include "datatype/lookup.hpp"

#include <cfloat>
#include <span>

#include "base/error.hpp"
#include "datatype/type_info.hpp"

namespace methane {
namespace {

// In decimal digits and powers of ten, as Fortran's PRECISION and RANGE count them.
struct FortranKind {
    TypeId id;
    int precision;
    int range;
    bool is_sized = true;  // its name has its size in it
};

constexpr FortranKind integer_kinds[] = {{TypeId::integer1, 0, 2},
                                         {TypeId::integer2, 0, 4},
                                         {TypeId::integer4, 0, 9},
                                         {TypeId::integer8, 0, 18},
                                         {TypeId::integer16, 0, 38}};
constexpr FortranKind real_kinds[] = {{TypeId::real4, 6, 37},
                                      {TypeId::real8, 15, 307},
                                      {TypeId::long_double, LDBL_DIG, -LDBL_MIN_10_EXP, false},
                                      {TypeId::real16, 33, 4931},
                                      {TypeId::real2, 3, 4}};  // last, since gfortran never selects it
constexpr FortranKind complex_kinds[] = {{TypeId::complex8, 6, 37},
                                         {TypeId::complex16, 15, 307},
                                         {TypeId::c_long_double_complex, LDBL_DIG, -LDBL_MIN_10_EXP, false},
                                         {TypeId::complex32, 33, 4931},
                                         {TypeId::complex4, 3, 4}};
constexpr FortranKind logical_kinds[] = {{TypeId::logical1, 0, 0},
                                         {TypeId::logical2, 0, 0},
                                         {TypeId::logical4, 0, 0},
                                         {TypeId::logical8, 0, 0},
                                         {TypeId::logical16, 0, 0}};

struct ClassInfo {
    const char* name;
    std::span<const FortranKind> kinds;
};

ClassInfo class_info(TypeClass type_class) {
    if (type_class == TypeClass::integer) return {"INTEGER", integer_kinds};
    if (type_class == TypeClass::logical) return {"LOGICAL", logical_kinds};
    return type_class == TypeClass::real ? ClassInfo{"REAL", real_kinds}
                                         : ClassInfo{"COMPLEX", complex_kinds};
}

}  // namespace

Datatype& type_of_size(TypeClass type_class, Count size) {
    const ClassInfo info = class_info(type_class);
    for (const FortranKind& kind : info.kinds)
        if (kind.is_sized && info_of(kind.id).size == size) return predefined_type(kind.id);
    throw Error(ErrorClass::arg, "no Fortran {} has {} bytes", info.name, size);
}

const Datatype& type_of_kind(TypeClass type_class, int precision, int range) {
    if (precision == undefined && range == undefined)
        throw Error(ErrorClass::arg, "a Fortran kind needs a precision or a range, not only MPI_UNDEFINED");
    const ClassInfo info = class_info(type_class);
    for (const FortranKind& kind : info.kinds)
        if (precision <= kind.precision && range <= kind.range) return predefined_type(kind.id);
    throw Error(ErrorClass::arg, "no Fortran {} has precision {} and range {}", info.name,
                std::max(precision, 0), std::max(range, 0));
}

Datatype* pair_type_of(const Datatype& value, const Datatype& index) {
    for (const TypeInfo& info : type_infos)
        if (info.kind == TypeKind::pair && info.value == value.id() && info.index == index.id())
            return &predefined_type(info.id);
    return nullptr;
}

}  // namespace methane
