#include "shm/uncached_copy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace methane::shm {
namespace {

TEST(UncachedCopy, CopiesJustItsBytesAtAnyAlignment) {
    std::vector<std::byte> source(1024);
    for (std::size_t at = 0; at < source.size(); ++at) source[at] = static_cast<std::byte>(at % 251 + 1);
    for (std::size_t offset = 0; offset < 64; ++offset) {
        for (const std::size_t size : {0, 1, 63, 64, 65, 900}) {
            std::vector<std::byte> copy(source.size()), expected(source.size());
            std::copy_n(&source[3], size, &expected[offset]);
            copy_uncached(&copy[offset], &source[3], size);
            ASSERT_EQ(copy, expected) << size << " bytes at " << offset;
        }
    }
}

}  // namespace
}  // namespace methane::shm
