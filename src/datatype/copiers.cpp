#include "datatype/copiers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/bytes.hpp"
#include "base/copy.hpp"
#include "base/cpu.hpp"
#include "datatype/layout.hpp"
#include "datatype/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datatype/copiers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace methane::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr bool has_masked_stores = HWY_TARGET == HWY_AVX3;
constexpr Count vector_size = HWY_MAX_BYTES;

template <Count width>
HWY_INLINE void move(std::byte* to, const std::byte* from) {
    if constexpr (width <= 16) {
        std::memcpy(to, from, width);
    } else if constexpr (width <= vector_size) {
        const hn::CappedTag<std::uint8_t, width> tag;
        hn::StoreU(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(from)), tag,
                   reinterpret_cast<std::uint8_t*>(to));
    } else {
        move<width / 2>(to, from);
        move<width / 2>(to + width / 2, from + width / 2);
    }
}

// The ways to copy one run.
using CopyRun = void(std::byte* to, const std::byte* from, Count size);

template <Count width>
HWY_INLINE void copy_exactly(std::byte* to, const std::byte* from, Count) {
    move<width>(to, from);
}

// For width <= size <= 2 * width: the two moves overlap.
template <Count width>
HWY_INLINE void copy_both_ends(std::byte* to, const std::byte* from, Count size) {
    move<width>(to, from);
    move<width>(to + size - width, from + size - width);
}

// For a vector's size or less, where the processor has masked stores.
[[maybe_unused]] HWY_INLINE void copy_masked(std::byte* to, const std::byte* from, Count size) {
    const hn::ScalableTag<std::uint8_t> tag;
    const auto mask = hn::FirstN(tag, size);
    hn::BlendedStore(hn::MaskedLoad(mask, tag, reinterpret_cast<const std::uint8_t*>(from)), mask, tag,
                     reinterpret_cast<std::uint8_t*>(to));
}

// For 64 bytes or more. All stores but the first and the last fill whole cache lines.
HWY_INLINE void copy_lines(std::byte* to, const std::byte* from, Count size) {
    constexpr Count line = cache_line;
    move<line>(to, from);
    const Count first_boundary = line - static_cast<Count>(reinterpret_cast<std::uintptr_t>(to) % line);
    for (Count at = first_boundary; at < size - line; at += line) move<line>(to + at, from + at);
    move<line>(to + size - line, from + size - line);
}

constexpr Count shortest_library_copy = 2048;

HWY_INLINE void copy_by_library(std::byte* to, const std::byte* from, Count size) {
    copy_many_bytes(to, from, size);
}

HWY_INLINE void copy_any(std::byte* to, const std::byte* from, Count size) {
    if (size >= shortest_library_copy) return copy_by_library(to, from, size);
    if (size > 64) return copy_lines(to, from, size);
    if constexpr (has_masked_stores) {  // a branch on irregular sizes would often be mispredicted
        copy_masked(to, from, size);
    } else {
        if (size >= 32) return copy_both_ends<32>(to, from, size);
        if (size >= 16) return copy_both_ends<16>(to, from, size);
        if (size >= 8) return copy_both_ends<8>(to, from, size);
        if (size >= 4) return copy_both_ends<4>(to, from, size);
        copy_by_library(to, from, size);
    }
}

template <CopyRun copy>
void strided(std::byte* to, Count to_stride, const std::byte* from, Count from_stride, Count count,
             Count size) {
    // At such a stride the stores all miss the cache, and unrolling would hide it from the prefetcher.
    if (to_stride % (4 * Count{cache_line}) == 0) {
#pragma GCC unroll 1
        for (Count i = 0; i < count; ++i) copy(to + i * to_stride, from + i * from_stride, size);
        return;
    }
#pragma GCC unroll 4
    for (Count i = 0; i < count; ++i) copy(to + i * to_stride, from + i * from_stride, size);
}

// One move on the packed side serves two runs. Word is a floating-point type only because those pair up in
// one instruction; its bits pass unchanged.
template <typename Word>
void strided_in_pairs(std::byte* to, Count to_stride, const std::byte* from, Count from_stride, Count count,
                      Count size) {
    using Pair [[gnu::vector_size(2 * sizeof(Word))]] = Word;
    constexpr Count width = sizeof(Word);
    Count done = 0;
    if (to_stride == width) {
#pragma GCC unroll 4
        for (; done + 1 < count; done += 2) {
            const std::byte* const first = from + done * from_stride;
            const Pair pair{read_as<Word>(first), read_as<Word>(first + from_stride)};
            std::memcpy(to + done * width, &pair, sizeof pair);
        }
    } else if (width == 8 && from_stride == width && to_stride % (4 * Count{cache_line}) != 0) {
#pragma GCC unroll 4
        for (; done + 1 < count; done += 2) {
            Pair pair;
            std::memcpy(&pair, from + done * width, sizeof pair);
            write_at(to + done * to_stride, Word{pair[0]});
            write_at(to + (done + 1) * to_stride, Word{pair[1]});
        }
    }
    strided<copy_exactly<width>>(to + done * to_stride, to_stride, from + done * from_stride, from_stride,
                                 count - done, size);
}

template <CopyRun copy>
void gather(std::byte* to, Count to_stride, const std::byte* from, const Count* from_offsets, Count count,
            Count size) {
#pragma GCC unroll 4
    for (Count i = 0; i < count; ++i) copy(to + i * to_stride, from + from_offsets[i], size);
}

template <CopyRun copy>
void scatter(std::byte* to, const Count* to_offsets, const std::byte* from, Count from_stride, Count count,
             Count size) {
#pragma GCC unroll 4
    for (Count i = 0; i < count; ++i) copy(to + to_offsets[i], from + i * from_stride, size);
}

template <CopyRun copy>
constexpr RunCopier copier{strided<copy>, gather<copy>, scatter<copy>};

template <typename Word>
constexpr RunCopier word_copier{strided_in_pairs<Word>, gather<copy_exactly<sizeof(Word)>>,
                                scatter<copy_exactly<sizeof(Word)>>};

template <Count width = 1>
const RunCopier& short_copier_for(Count size) {
    if (size == width) return copier<copy_exactly<width>>;
    if constexpr (width == 64) {
        return copier<copy_both_ends<width>>;
    } else if constexpr (width == 1) {
        return short_copier_for<2>(size);
    } else {
        return size < 2 * width ? copier<copy_both_ends<width>> : short_copier_for<2 * width>(size);
    }
}

const RunCopier& copier_for(Count size) {
    if (size == sizeof(double)) return word_copier<double>;
    if (size == sizeof(float)) return word_copier<float>;
    if constexpr (has_masked_stores) {  // two wide moves would each cross a line too often
        if (size > 32 && size < 64) return copier<copy_masked>;
    }
    if (size <= 128) return short_copier_for(size);
    return size < shortest_library_copy ? copier<copy_lines> : copier<copy_by_library>;
}

Count gather_runs(std::byte* to, const std::byte* from, std::span<const Run> runs) {
    Count done = 0;
    for (const Run& run : runs) {
        const Count size = run.size;
        copy_any(to + done, from + run.offset, size);
        done += size;
    }
    return done;
}

Count scatter_runs(std::byte* to, const std::byte* from, std::span<const Run> runs) {
    Count done = 0;
    for (const Run& run : runs) {
        const Count size = run.size;
        copy_any(to + run.offset, from + done, size);
        done += size;
    }
    return done;
}

template <typename Lane, bool packs>
void sift(std::byte* to, Count to_stride, const std::byte* from, Count from_stride, Count count,
          unsigned mask) {
    const hn::FixedTag<Lane, Sieve::lanes> tag;
    const hn::Rebind<std::uint32_t, decltype(tag)> words;
    const auto mask_of = [](auto any_tag, std::uint64_t bits) HWY_ATTR {
        return hn::LoadMaskBits(any_tag, reinterpret_cast<const std::uint8_t*>(&bits));
    };
    const auto apart = mask_of(tag, mask), together = hn::FirstN(tag, std::popcount(mask));
    const auto load_mask = packs ? apart : together, store_mask = packs ? together : apart;

    // A lane's place among the packed ones is the number of data lanes below it.
    const auto numbers = hn::Iota(words, 0), one = hn::Set(words, 1);
    const auto sources =
        packs ? hn::Compress(numbers, mask_of(words, mask))
              : hn::PopulationCount(hn::And(hn::Set(words, mask), hn::Sub(hn::Shl(one, numbers), one)));
#pragma GCC unroll 4
    for (Count i = 0; i < count; ++i) {
        auto lanes = hn::MaskedLoad(load_mask, tag, reinterpret_cast<const Lane*>(from + i * from_stride));
        if constexpr (sizeof(Lane) == 1) {
            lanes = hn::TableLookupBytes(lanes, hn::U8FromU32(sources));
        } else {
            lanes = hn::TableLookupLanes(lanes, hn::IndicesFromVec(tag, sources));
        }
        hn::BlendedStore(lanes, store_mask, tag, reinterpret_cast<Lane*>(to + i * to_stride));
    }
}

template <typename Lane>
[[maybe_unused]] constexpr SieveLoops sieve_loops{sift<Lane, true>, sift<Lane, false>};

const SieveLoops* sieve_loops_for([[maybe_unused]] Count lane_size) {
#if HWY_TARGET == HWY_AVX3
    return lane_size == 1 ? &sieve_loops<std::uint8_t> : &sieve_loops<std::uint32_t>;
#else
    return nullptr;
#endif
}

}  // namespace
}  // namespace methane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace methane {

const RunCopier& copier_for(Count size) { return BEST_VERSION(copier_for)(size); }

Count gather_runs(std::byte* to, const std::byte* from, std::span<const Run> runs) {
    return BEST_VERSION(gather_runs)(to, from, runs);
}

Count scatter_runs(std::byte* to, const std::byte* from, std::span<const Run> runs) {
    return BEST_VERSION(scatter_runs)(to, from, runs);
}

const SieveLoops* sieve_loops_for(Count lane_size) { return BEST_VERSION(sieve_loops_for)(lane_size); }

}  // namespace methane
#endif
