// The geometry of a type map, and the few operations that all of MPI's constructors come down to.
// Each refuses a result that does not fit in 64 bits.
#pragma once

#include "datatype/layout.hpp"

namespace methane {

struct Bound {
    // A bound set by resizing is sticky: it outranks any that mere data implies, wherever that lies.
    enum class Origin { none, data, marker };

    Count at = 0;
    Origin origin = Origin::none;
};

struct Bounds {
    Bound lower;
    Bound upper;

    Count extent() const;
};

struct TypeMap {
    Layout layout;
    Bounds bounds;
    Bounds true_bounds;
    Count alignment = 1;
};

TypeMap shifted(const TypeMap& map, Count displacement);
TypeMap repeated(const TypeMap& map, Count count, Count stride);
TypeMap resized(const TypeMap& map, Count lower_bound, Count extent);

// Rounds the extent up to the strictest alignment, as a compiler does for a struct.
TypeMap padded(const TypeMap& map);

// Lists type maps one after another.
class TypeMapBuilder {
public:
    explicit TypeMapBuilder(std::size_t expected_parts) { parts_.reserve(expected_parts); }

    void add(const TypeMap& part, Count displacement);
    TypeMap finish();

private:
    TypeMap whole_;
    Count size_ = 0;
    std::vector<Layout> parts_;
};

}  // namespace methane
