#pragma once

#include <atomic>

#include "datatype/datatype.hpp"
#include "datatype/recipe.hpp"
#include "datatype/signature.hpp"
#include "datatype/type_map.hpp"

namespace methane {

// Every Datatype that is not predefined. It is compiled as it is built, from its members' compiled layouts.
class DerivedType : public Datatype, public Pooled {
public:
    // Its members are still to be added.
    explicit DerivedType(TypeMap&& map) : map_(std::move(map)) {
        size_ = map_.layout.size;
        lower_bound_ = map_.bounds.lower.at;
        extent_ = map_.bounds.extent();
        true_lower_bound_ = map_.true_bounds.lower.at;
        true_extent_ = map_.true_bounds.extent();
        settle_contiguity(map_.layout.is_run());
    }
    // Made of copies of `old` alone.
    DerivedType(TypeMap&& map, const Datatype& old) : DerivedType(std::move(map)) {
        add_member(old.size() == 0 ? 0 : size() / old.size(), old);
    }

    void add_member(Count count, const Datatype& type) { signature_.add(count, type); }

    const TypeMap& map() const { return map_; }
    // Of any number of elements. Most types are used only singly or as members, so this is made on first use.
    const Layout& array_layout() const {
        if (!has_array_layout_.load(std::memory_order_acquire)) [[unlikely]]
            compile_array_layout();
        return array_layout_;
    }
    const Signature& signature() const { return signature_; }

    Recipe recipe;  // kept for types that users make, and set before they get a handle

private:
    void compile_array_layout() const;

    TypeMap map_;
    Signature signature_;
    mutable Layout array_layout_;
    mutable std::atomic<bool> has_array_layout_{false};
    mutable SpinLock compiling_;
};

inline const DerivedType& as_derived(const Datatype& type) { return static_cast<const DerivedType&>(type); }
inline DerivedType& as_derived(Datatype& type) { return static_cast<DerivedType&>(type); }

// Whether MPI counts it as predefined, as it does the types of Fortran's kinds.
inline bool is_elementary(const Datatype& type) {
    if (type.is_predefined()) return true;
    const Combiner combiner = as_derived(type).recipe.combiner;
    return combiner == Combiner::f90_integer || combiner == Combiner::f90_real ||
           combiner == Combiner::f90_complex;
}

const TypeMap& map_of(const Datatype& type);

const Layout& pair_array_layout(TypeId pair);

// For a buffer that is not contiguous. The only predefined types with gaps are pairs.
inline const Layout& layout_of(const Datatype& type, Count count) {
    if (type.is_predefined()) return pair_array_layout(type.id());
    return count == 1 ? as_derived(type).map().layout : as_derived(type).array_layout();
}

}  // namespace methane
