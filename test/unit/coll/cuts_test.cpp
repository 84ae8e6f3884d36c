#include "coll/algorithms/engines/cuts.hpp"

#include <gtest/gtest.h>

namespace methane::coll::basic {
namespace {

constexpr Count huge = (Count{1} << 40) + 1;

// Nothing reads it.
ConstBuffer huge_vector() { return {nullptr, huge, &predefined_type(TypeId::double_)}; }

TEST(Cuts, CountIn64Bits) {
    const ConstBuffer last = Cuts(huge, 4).of(huge_vector(), 3);
    EXPECT_EQ(last.count, Count{1} << 38);
    EXPECT_EQ(last.address, huge_vector().slice(huge - last.count, 0).address);
}

TEST(Cuts, LeaveTheLastPartsEmptyIfElementsAreFew) {
    const Cuts cuts(2, 5);
    EXPECT_EQ(cuts.length({0, 2}), 2);
    EXPECT_EQ(cuts.length({2, 3}), 0);
}

TEST(Segments, CountIn64BitsAndNeverSplitAnElement) {
    EXPECT_EQ(Segments(huge_vector(), 3).number(), huge);
    const Segments pairs(huge_vector(), 23);
    ASSERT_EQ(pairs.number(), huge / 2 + 1);
    const ConstBuffer last = pairs.of(huge_vector(), huge / 2);
    EXPECT_EQ(last.count, 1);
    EXPECT_EQ(last.address, huge_vector().slice(huge - 1, 0).address);
}

TEST(Segments, AreAsFewAsTheLimitAllowsAndAboutEquallyLong) {
    for (Count count = 1; count < 5000; count += 7) {
        for (const Count limit : {1, 63, 64, 100, 1024}) {
            const Segments segments(count, 1, limit);
            ASSERT_EQ(segments.number(), (count + limit - 1) / limit);
            ASSERT_LE(segments.longest(), std::min(limit, count / segments.number() + 64));
            const Count last = segments.number() - 1;
            ASSERT_GT(segments.length(last, count), 0);
            ASSERT_EQ(segments.start(last) + segments.length(last, count), count);
        }
    }
}

}  // namespace
}  // namespace methane::coll::basic
