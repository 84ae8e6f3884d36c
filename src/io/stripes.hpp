// How a rank tells an aggregator where its bytes lie in the aggregator's buffer.
#pragma once

#include <span>
#include <vector>

#include "io/view.hpp"

namespace methane::io {

// `count` runs of `size` bytes, one every `stride` bytes. A regular pattern takes few of them.
struct Stripe {
    std::uint32_t offset, size, stride, count;
};
using Stripes = std::vector<Stripe>;

// The runs of an ascending range, with offsets from a place in the file.
Stripes stripes_of(const View& view, Range range, Count place);

void scatter(const Stripes& stripes, const std::byte* packed, std::byte* image);
// Takes only what lies in the image, and returns how much that was.
Count gather(const Stripes& stripes, std::span<const std::byte> image, std::byte* packed);

// For an image that is not in the cache. The processor does not foresee runs that have gaps between them.
void gather_prefetching(const Stripes& stripes, const std::byte* image, std::byte* packed);

// Which bytes of a buffer have been filled, at a bit each.
class Coverage {
public:
    void reset(Count size);
    void add(const Stripes& stripes);
    // The first stretch of filled bytes from `offset` on. It is empty if there is none.
    Extent next(Count offset) const;

private:
    void add(Count start, Count end);
    Count find(Count offset, bool is_filled) const;

    std::vector<std::uint64_t> words_;
};

}  // namespace methane::io
