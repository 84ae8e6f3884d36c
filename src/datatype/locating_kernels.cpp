// MPI_MAXLOC and MPI_MINLOC. Ties go to the lower index. A pair's padding is not part of the buffer.
#include <algorithm>
#include <array>

#include "datatype/arithmetic.hpp"
#include "datatype/kernels.hpp"
#include "datatype/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datatype/locating_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace methane::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
namespace hn = hwy::HWY_NAMESPACE;

// Only true masked loads and stores keep off the padding. AVX2 has them for words alone, and slow ones.
constexpr bool takes_padded_pairs = HWY_TARGET == HWY_AVX3;
using Unit = std::conditional_t<takes_padded_pairs, std::uint8_t, std::uint32_t>;

// For pairs of a Value and an int, each of which fills a lane or the low end of one.
template <typename Value, bool seeks_max>
void locate_in_vectors(const void* left, const void* right, void* result, Count count) {
    using Lane = hwy::SignedFromSize<std::max(sizeof(Value), sizeof(int))>;
    const hn::ScalableTag<Lane> lanes;
    const hn::Repartition<std::uint8_t, decltype(lanes)> bytes;
    const hn::Repartition<Unit, decltype(lanes)> units;
    const auto values_of = [&](auto pairs) HWY_ATTR {
        if constexpr (std::is_floating_point_v<Value>) {
            return hn::BitCast(hn::Rebind<Value, decltype(lanes)>(), hn::DupEven(pairs));
        } else {
            return hn::ShiftLeft<8 * (sizeof(Lane) - sizeof(Value))>(hn::DupEven(pairs));
        }
    };
    const auto indices_of = [](auto pairs) HWY_ATTR {
        return hn::ShiftLeft<8 * (sizeof(Lane) - sizeof(int))>(hn::DupOdd(pairs));
    };
    const auto locate_at = [&](Count offset, auto mask, bool is_all_data) HWY_ATTR {
        const auto pairs_in = [&](const void* array) HWY_ATTR {
            const void* const from = displaced(array, offset);
            if (is_all_data)
                return hn::BitCast(lanes, hn::LoadU(bytes, static_cast<const std::uint8_t*>(from)));
            return hn::BitCast(lanes, hn::MaskedLoad(mask, units, static_cast<const Unit*>(from)));
        };
        const auto ours = pairs_in(left), theirs = pairs_in(right);
        const auto a = values_of(ours), b = values_of(theirs);
        const auto is_better = hn::RebindMask(lanes, seeks_max ? hn::Gt(a, b) : hn::Lt(a, b));
        const auto wins_tie =
            hn::And(hn::RebindMask(lanes, hn::Eq(a, b)), hn::Lt(indices_of(ours), indices_of(theirs)));
        const auto winners = hn::IfThenElse(hn::Or(is_better, wins_tie), ours, theirs);
        void* const to = displaced(result, offset);
        if (is_all_data)
            return hn::StoreU(hn::BitCast(bytes, winners), bytes, static_cast<std::uint8_t*>(to));
        hn::BlendedStore(hn::BitCast(units, winners), mask, units, static_cast<Unit*>(to));
    };

    const auto ones_in = [&](std::size_t size)
                             HWY_ATTR { return hn::Set(lanes, static_cast<Lane>(~0ULL >> (64 - 8 * size))); };
    const auto is_data =
        hn::MaskFromVec(hn::BitCast(units, hn::OddEven(ones_in(sizeof(int)), ones_in(sizeof(Value)))));
    const Count size = count * 2 * Count{sizeof(Lane)}, step = hn::Lanes(bytes);
    Count done = 0;
    for (; done + step <= size; done += step) locate_at(done, is_data, sizeof(Value) == sizeof(int));
    if (done < size)
        locate_at(done, hn::And(is_data, hn::FirstN(units, (size - done) / sizeof(Unit))), false);
}

template <bool seeks_max>
Kernel locator_of(TypeId pair) {
    if (pair == TypeId::float_int) return locate_in_vectors<float, seeks_max>;
    if (pair == TypeId::two_int || pair == TypeId::two_integer) return locate_in_vectors<int, seeks_max>;
    if constexpr (takes_padded_pairs) {
        if (pair == TypeId::double_int) return locate_in_vectors<double, seeks_max>;
        if (pair == TypeId::long_int) return locate_in_vectors<long, seeks_max>;
        if (pair == TypeId::short_int) return locate_in_vectors<short, seeks_max>;
    }
    return nullptr;
}

Kernel vector_locator(OpId op, TypeId pair) {
    return op == OpId::maxloc ? locator_of<true>(pair) : locator_of<false>(pair);
}
#else
Kernel vector_locator(OpId, TypeId) { return nullptr; }
#endif

}  // namespace
}  // namespace methane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace methane {
namespace {

using arithmetic::load;
using arithmetic::store;

template <typename Value, typename Index, bool seeks_max>
void locate(const void* left, const void* right, void* result, Count count) {
    constexpr Count index_offset = std::max(sizeof(Value), sizeof(Index)), extent = 2 * index_offset;
    const auto index_at = [](const void* array, Count at) {
        return load<Index>(displaced(array, at + index_offset), 0);
    };
    const auto left_wins = [&](Count at) {
        const auto a = load<Value>(displaced(left, at), 0), b = load<Value>(displaced(right, at), 0);
        return (seeks_max ? a >= b : a <= b) && (index_at(left, at) < index_at(right, at) || a != b);
    };
    const auto take = [&](const void* array, Count at) {
        // As bytes, since storing a long double from a register is slow.
        store(displaced(result, at), 0, load<std::array<std::byte, sizeof(Value)>>(displaced(array, at), 0));
        store(displaced(result, at + index_offset), 0, index_at(array, at));
    };
    if (result != right) {
        for (Count at = 0; at < count * extent; at += extent) take(left_wins(at) ? left : right, at);
        return;
    }
#pragma GCC unroll 4
    for (Count at = 0; at < count * extent; at += extent)
        if (left_wins(at)) take(left, at);
}

template <bool seeks_max>
Kernel locating_kernel(TypeId pair) {
    switch (pair) {
        case TypeId::float_int: return locate<float, int, seeks_max>;
        case TypeId::double_int: return locate<double, int, seeks_max>;
        case TypeId::long_int: return locate<long, int, seeks_max>;
        case TypeId::short_int: return locate<short, int, seeks_max>;
        case TypeId::two_int:
        case TypeId::two_integer: return locate<int, int, seeks_max>;
        case TypeId::long_double_int: return locate<long double, int, seeks_max>;
        case TypeId::two_real: return locate<float, float, seeks_max>;
        case TypeId::two_double_precision: return locate<double, double, seeks_max>;
        default: return nullptr;
    }
}

}  // namespace

Kernel find_locating_kernel(OpId op, TypeId type) {
    if (const Kernel kernel = BEST_VERSION(vector_locator)(op, type)) return kernel;
    return op == OpId::maxloc ? locating_kernel<true>(type) : locating_kernel<false>(type);
}

}  // namespace methane
#endif
