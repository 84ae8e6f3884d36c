#include "datatype/type_map.hpp"

#include <algorithm>

#include "datatype/checked.hpp"

namespace methane {
namespace {

Bound shifted(Bound bound, Count displacement) {
    if (bound.origin != Bound::Origin::none) bound.at = checked_sum(bound.at, displacement);
    return bound;
}

Bounds shifted(const Bounds& bounds, Count displacement) {
    return {shifted(bounds.lower, displacement), shifted(bounds.upper, displacement)};
}

// The bounds of copies at displacements from 0 to `reach`.
Bounds stretched(const Bounds& bounds, Count reach) {
    const Bounds result{shifted(bounds.lower, std::min<Count>(reach, 0)),
                        shifted(bounds.upper, std::max<Count>(reach, 0))};
    result.extent();  // throws if it overflows
    return result;
}

void widen(Bounds& bounds, const Bounds& other) {
    const auto outranks = [](const Bound& rival, const Bound& holder, bool is_further_out) {
        return rival.origin == holder.origin ? is_further_out : rival.origin > holder.origin;
    };
    if (outranks(other.lower, bounds.lower, other.lower.at < bounds.lower.at)) bounds.lower = other.lower;
    if (outranks(other.upper, bounds.upper, other.upper.at > bounds.upper.at)) bounds.upper = other.upper;
}

}  // namespace

Count Bounds::extent() const { return checked_difference(upper.at, lower.at); }

TypeMap shifted(const TypeMap& map, Count displacement) {
    TypeMap result{map.layout, shifted(map.bounds, displacement), shifted(map.true_bounds, displacement),
                   map.alignment};
    if (map.layout.size > 0) result.layout.offset += displacement;
    return result;
}

TypeMap repeated(const TypeMap& map, Count count, Count stride) {
    if (count == 0) return {};
    const Count reach = checked_product(count - 1, stride);
    checked_product(count, map.layout.size);
    const Bounds bounds = stretched(map.bounds, reach), true_bounds = stretched(map.true_bounds, reach);
    return {repeated(map.layout, count, stride), bounds, true_bounds, map.alignment};
}

TypeMap resized(const TypeMap& map, Count lower_bound, Count extent) {
    TypeMap result = map;
    result.bounds = {{lower_bound, Bound::Origin::marker},
                     {checked_sum(lower_bound, extent), Bound::Origin::marker}};
    return result;
}

TypeMap padded(const TypeMap& map) {
    TypeMap result = map;
    const Count excess = map.bounds.extent() % map.alignment;
    if (map.bounds.upper.origin == Bound::Origin::data && excess > 0)
        result.bounds.upper = shifted(map.bounds.upper, map.alignment - excess);
    return result;
}

void TypeMapBuilder::add(const TypeMap& part, Count displacement) {
    TypeMap placed = shifted(part, displacement);
    widen(whole_.bounds, placed.bounds);
    widen(whole_.true_bounds, placed.true_bounds);
    whole_.alignment = std::max(whole_.alignment, placed.alignment);
    size_ = checked_sum(size_, placed.layout.size);
    if (placed.layout.size > 0) parts_.push_back(std::move(placed.layout));
}

TypeMap TypeMapBuilder::finish() {
    whole_.true_bounds.extent();  // throws unless every distance between two parts fits
    whole_.layout = joined(std::move(parts_));
    return whole_;
}

}  // namespace methane
