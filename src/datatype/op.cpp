#include "datatype/op.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "datatype/kernels.hpp"
#include "datatype/pack.hpp"
#include "datatype/signature.hpp"

namespace methane {

constexpr Op::Op(OpId id) : id_(id), commutative_(id != OpId::replace && id != OpId::no_op) {
    make_permanent();
}

namespace {

template <std::size_t... ids>
constexpr PredefinedOps build_predefined_ops(std::index_sequence<ids...>) {
    return {{Op(OpId{ids})...}};
}

class UserOp : public Op {
public:
    UserOp(Function function, bool commutative) : Op(commutative), function_(std::move(function)) {}

    // The user's function overwrites its right operand, so the result has to start as a copy of that.
    void apply(const void* left, const void* right, void* result, Count count, const Datatype& type) const {
        if (result == left && result != right) return apply_into_left(result, right, count, type);
        copy({right, count, &type}, {result, count, &type});
        function_(left, result, count, type);
    }

private:
    // Goes through scratch memory a piece at a time. That keeps the buffer's alignment.
    void apply_into_left(void* left, const void* right, Count count, const Datatype& type) const {
        constexpr Count piece_bytes = 64 * kibibyte, stack_bytes = kibibyte, alignment = cache_line;
        const Count step = std::max<Count>(std::abs(type.extent()), 1);
        const Count piece = std::clamp<Count>(piece_bytes / step, 1, count);
        const Footprint used = footprint_for_op(piece, type);
        const Count size = used.size + alignment;

        std::array<std::byte, stack_bytes> on_stack;
        const auto on_heap = size > stack_bytes ? std::make_unique_for_overwrite<std::byte[]>(size) : nullptr;
        std::byte* origin = displaced(on_heap ? on_heap.get() : on_stack.data(), -used.start);
        const auto skew = reinterpret_cast<std::uintptr_t>(right) - reinterpret_cast<std::uintptr_t>(origin);
        origin = displaced(origin, static_cast<Count>(skew % alignment));

        for (Count done = 0; done < count; done += piece) {
            const Count length = std::min(piece, count - done);
            const Buffer scratch{origin, length, &type},
                total = Buffer{left, count, &type}.slice(done, length);
            copy(ConstBuffer{right, count, &type}.slice(done, length), scratch);
            function_(total.address, scratch.address, length, type);
            copy(scratch, total);
        }
    }

    Function function_;
};

// Presents any buffer that is made of one predefined type as pieces of a plain array of that type.
class ArrayPiece {
public:
    static constexpr Count capacity = 4 * kibibyte;

    explicit ArrayPiece(const Datatype& element) : element_(element) {}

    std::byte* storage() { return storage_.data(); }
    bool can_use_directly(const ConstBuffer& buffer) const { return buffer.is_contiguous() && !is_padded(); }

    const std::byte* read(const ConstBuffer& buffer, Count first, Count count) {
        const Count offset = first * element_.size(), size = count * element_.size();
        if (can_use_directly(buffer)) return buffer.data() + offset;
        if (is_padded()) {
            pack(buffer, offset, std::span(packed_.data(), size));
            unpack({storage(), count, &element_}, 0, std::span(packed_.data(), size));
        } else {
            pack(buffer, offset, std::span(storage(), size));
        }
        return storage();
    }

    void write_storage(const Buffer& buffer, Count first, Count count) {
        const std::span bytes(is_padded() ? packed_.data() : storage(), count * element_.size());
        if (is_padded()) pack({storage(), count, &element_}, 0, bytes);
        unpack(buffer, first * element_.size(), bytes);
    }

private:
    bool is_padded() const { return element_.size() != element_.extent(); }

    const Datatype& element_;
    alignas(cache_line) std::array<std::byte, capacity> storage_;
    std::array<std::byte, capacity> packed_;
};

void apply_in_pieces(Kernel kernel, const ConstBuffer& left, const ConstBuffer& right, const Buffer& result) {
    const Datatype& element = *sole_type_of(*result.type);
    const Count count = std::min(left.bytes(), result.bytes()) / element.size();
    const Count piece = ArrayPiece::capacity / element.extent();
    ArrayPiece left_piece(element), right_piece(element);
    const bool is_direct = right_piece.can_use_directly(result);
    for (Count done = 0; done < count; done += piece) {
        const Count length = std::min(piece, count - done);
        std::byte* target = is_direct ? result.data() + done * element.size() : right_piece.storage();
        kernel(left_piece.read(left, done, length), right_piece.read(right, done, length), target, length);
        if (!is_direct) right_piece.write_storage(result, done, length);
    }
}

}  // namespace

constinit PredefinedOps predefined_ops =
    build_predefined_ops(std::make_index_sequence<predefined_op_count>());

Ref<Op> make_user_op(Op::Function function, bool commutative) {
    return make_ref<UserOp>(std::move(function), commutative);
}

std::string_view Op::name() const {
    static constexpr std::array<std::string_view, predefined_op_count + 1> names = {
        "MPI_MAX",    "MPI_MIN",    "MPI_SUM",     "MPI_PROD",  "MPI_LAND",
        "MPI_BAND",   "MPI_LOR",    "MPI_BOR",     "MPI_LXOR",  "MPI_BXOR",
        "MPI_MINLOC", "MPI_MAXLOC", "MPI_REPLACE", "MPI_NO_OP", "a user-defined op"};
    return names[static_cast<std::size_t>(id_)];
}

Kernel Op::kernel_for(const Datatype& type) const {
    const Datatype* element = sole_type_of(type);
    if (!element)
        throw Error(ErrorClass::op, "{} is not defined on {}, which mixes basic types; use a user-defined op",
                    name(), type.label());
    if (const Kernel kernel = cached_kernel(*element)) return kernel;
    const Kernel kernel = find_kernel(id_, element->id());
    if (!kernel) throw Error(ErrorClass::op, "{} is not defined on {}", name(), element->label());
    kernels_[static_cast<std::size_t>(element->id())].store(kernel, std::memory_order_relaxed);
    return kernel;
}

void Op::check_uncached(const Datatype& type) const {
    if (id_ == OpId::replace || id_ == OpId::no_op)
        throw Error(ErrorClass::op, "{} is for one-sided accumulates, not for reductions", name());
    if (!is_user_defined() && type.size() > 0) kernel_for(type);
}

void Op::combine_uncached(const void* left, const void* right, void* result, Count count,
                          const Datatype& type) const {
    const Buffer target{result, count, &type};
    if (target.bytes() == 0) return;
    if (is_user_defined()) return static_cast<const UserOp&>(*this).apply(left, right, result, count, type);
    if (id_ == OpId::replace) return copy({left, count, &type}, target);
    if (id_ == OpId::no_op) return copy({right, count, &type}, target);
    const Kernel kernel = kernel_for(type);
    if (type.is_predefined()) return kernel(left, right, result, count);
    apply_in_pieces(kernel, {left, count, &type}, {right, count, &type}, target);
}

void Op::fold_unlike(const ConstBuffer& in, const Buffer& inout) const {
    if (id_ == OpId::no_op || in.bytes() == 0 || inout.bytes() == 0) return;
    if (id_ == OpId::replace) return copy(in, inout);
    if (is_user_defined() || sole_type_of(*in.type) != sole_type_of(*inout.type))
        throw Error(ErrorClass::type, "{} cannot fold {} into {}", name(), in.type->label(),
                    inout.type->label());
    apply_in_pieces(kernel_for(*inout.type), in, inout, inout);
}

}  // namespace methane
