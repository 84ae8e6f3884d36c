#pragma once

#include <atomic>
#include <functional>

#include "datatype/buffer.hpp"

namespace methane {

// clang-format off
enum class OpId : std::uint8_t {
    max, min, sum, prod, land, band, lor, bor, lxor, bxor, minloc, maxloc, replace, no_op,
    user,  // any op made by MPI_Op_create
};
// clang-format on

inline constexpr std::size_t predefined_op_count = static_cast<std::size_t>(OpId::user);

// result[i] = left[i] op right[i], on arrays of one predefined type at any alignment.
using Kernel = void (*)(const void* left, const void* right, void* result, Count count);

class Op : public RefCounted {
public:
    // inout = in op inout
    using Function = std::function<void(const void* in, void* inout, Count count, const Datatype& type)>;

    constexpr explicit Op(OpId id);  // builds the table of predefined ops
    Op(const Op&) = delete;

    OpId id() const { return id_; }
    std::string_view name() const;
    bool is_commutative() const { return commutative_; }
    bool is_user_defined() const { return id_ == OpId::user; }

    // Throws ErrorClass::op unless a reduction may apply this op to `type`. That rules out MPI_REPLACE and
    // MPI_NO_OP, although `fold` and `combine` carry them out. A predefined op accepts a derived type that
    // is made of a single predefined one.
    void check(const Datatype& type) const {
        if (!cached_kernel(type)) check_uncached(type);
    }

    // result = left op right, where each is the address of `count` elements of `type`. The result is either
    // disjoint from an operand or the very same buffer.
    void combine(const void* left, const void* right, void* result, Count count, const Datatype& type) const {
        if (const Kernel kernel = cached_kernel(type)) [[likely]]
            return kernel(left, right, result, count);
        combine_uncached(left, right, result, count, type);
    }

    // inout = in op inout. Under a predefined op the two may lay out the same elements differently.
    void fold(const ConstBuffer& in, const Buffer& inout) const {
        if (in.type != inout.type) [[unlikely]]
            return fold_unlike(in, inout);
        combine(in.address, inout.address, inout.address, inout.count, *inout.type);
    }

    // Null unless check() or combine() has found that this predefined op applies to that predefined type.
    Kernel cached_kernel(const Datatype& type) const {
        return kernels_[static_cast<std::size_t>(type.id())].load(std::memory_order_relaxed);
    }

protected:
    explicit Op(bool commutative) : id_(OpId::user), commutative_(commutative) {}

private:
    Kernel kernel_for(const Datatype& type) const;
    void check_uncached(const Datatype& type) const;
    void combine_uncached(const void* left, const void* right, void* result, Count count,
                          const Datatype& type) const;
    void fold_unlike(const ConstBuffer& in, const Buffer& inout) const;

    OpId id_;
    bool commutative_;
    // By TypeId, filled on first use. The entry for derived types, and all those of a user's op, stay null.
    mutable std::array<std::atomic<Kernel>, predefined_type_count + 1> kernels_{};
};

// Filled in by the compiler and never destroyed, like the predefined types.
union PredefinedOps {
    std::array<Op, predefined_op_count> ops;
    constexpr ~PredefinedOps() {}
};
[[gnu::visibility("hidden")]] extern PredefinedOps predefined_ops;

constexpr Op& predefined_op(OpId id) { return predefined_ops.ops[static_cast<std::size_t>(id)]; }

Ref<Op> make_user_op(Op::Function function, bool commutative);

}  // namespace methane
