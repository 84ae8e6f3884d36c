#pragma once

#include <vector>

#include "datatype/datatype.hpp"
#include "datatype/recipe.hpp"
#include "datatype/signature.hpp"
#include "datatype/type_map.hpp"

namespace methane {

// Every Datatype that is not predefined. It is compiled as it is built, from its members' compiled
// layouts, so nothing is left to change while other threads use it.
class DerivedType : public Datatype {
public:
    DerivedType(const TypeMap& map, std::vector<Member> members);
    DerivedType(const TypeMap& map, const Datatype& old);  // made of copies of `old` alone

    const TypeMap& map() const { return map_; }
    const Layout& array_layout() const { return array_layout_; }
    const Signature& signature() const { return signature_; }

    Recipe recipe;  // kept for types that users make, and set before they get a handle

private:
    TypeMap map_;
    Layout array_layout_;  // of any number of elements
    Signature signature_;
};

inline const DerivedType& as_derived(const Datatype& type) { return static_cast<const DerivedType&>(type); }
inline DerivedType& as_derived(Datatype& type) { return static_cast<DerivedType&>(type); }

TypeMap map_of(const Datatype& type);

const Layout& pair_array_layout(TypeId pair);

// For a buffer that is not contiguous. The only predefined types with gaps are pairs.
inline const Layout& layout_of(const Datatype& type, Count count) {
    if (type.is_predefined()) return pair_array_layout(type.id());
    return count == 1 ? as_derived(type).map().layout : as_derived(type).array_layout();
}

}  // namespace methane
