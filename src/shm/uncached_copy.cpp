#include "shm/uncached_copy.hpp"

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstring>

namespace methane::shm {

void copy_uncached(std::byte* to, const std::byte* from, std::size_t size) {
    namespace simd = hwy::HWY_NAMESPACE;
    const simd::ScalableTag<std::uint64_t> words;
    const std::size_t step = simd::Lanes(words) * sizeof(std::uint64_t), whole = size / step * step;
    for (std::size_t at = 0; at < whole; at += step) {
        simd::Stream(simd::LoadU(words, reinterpret_cast<const std::uint64_t*>(from + at)), words,
                     reinterpret_cast<std::uint64_t*>(to + at));
    }
    std::memcpy(to + whole, from + whole, size - whole);
    hwy::FlushStream();
}

}  // namespace methane::shm
