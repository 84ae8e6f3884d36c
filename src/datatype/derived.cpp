#include "datatype/derived.hpp"

#include "datatype/type_info.hpp"

namespace methane {
namespace {

Bounds data_bounds(Count upper) { return {{0, Bound::Origin::data}, {upper, Bound::Origin::data}}; }

TypeMap predefined_map(const Datatype& type) {
    const TypeInfo& info = info_of(type.id());
    TypeMap map{{0, info.size}, data_bounds(type.extent()), {}, alignment_of(info)};
    if (info.size > 0) map.true_bounds = data_bounds(type.true_extent());
    if (info.id == TypeId::lb) map.bounds.lower.origin = Bound::Origin::marker;
    if (info.id == TypeId::ub) map.bounds.upper.origin = Bound::Origin::marker;
    if (!type.is_contiguous(1))
        map.layout = joined({{0, info_of(info.value).size}, {index_offset(info), info_of(info.index).size}});
    return map;
}

}  // namespace

DerivedType::DerivedType(const TypeMap& map, std::vector<Member> members)
    : map_(map),
      array_layout_(repeated_endlessly(map.layout, map.bounds.extent())),
      signature_(make_signature(std::move(members))) {
    size_ = map.layout.size;
    lower_bound_ = map.bounds.lower.at;
    extent_ = map.bounds.extent();
    true_lower_bound_ = map.true_bounds.lower.at;
    true_extent_ = map.true_bounds.extent();
    settle_contiguity(map.layout.is_run());
}

DerivedType::DerivedType(const TypeMap& map, const Datatype& old)
    : DerivedType(map, {{old.size() == 0 ? 0 : map.layout.size / old.size(), &old}}) {}

TypeMap map_of(const Datatype& type) {
    return type.is_predefined() ? predefined_map(type) : as_derived(type).map();
}

const Layout& pair_array_layout(TypeId pair) {
    static const auto& layouts = *[] {
        auto* built = new std::array<Layout, predefined_type_count>;
        for (const Datatype& type : predefined_types.types)
            (*built)[static_cast<std::size_t>(type.id())] =
                repeated_endlessly(predefined_map(type).layout, type.extent());
        return built;
    }();
    return layouts[static_cast<std::size_t>(pair)];
}

}  // namespace methane
