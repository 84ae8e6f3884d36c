#include "pmi/placement.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace methane::pmi {
namespace {

using testing::ElementsAre;

std::vector<int> nodes(std::string_view mapping, int ranks) {
    const Placement placement = Placement::parse(mapping).value();
    std::vector<int> by_rank(ranks);
    for (int rank = 0; rank < ranks; ++rank) by_rank[rank] = placement.node_of(rank);
    return by_rank;
}

TEST(Placement, ReadsTriples) {
    EXPECT_THAT(nodes("(vector,(0,2,2),(2,1,3))", 7), ElementsAre(0, 0, 1, 1, 2, 2, 2));
    EXPECT_EQ(Placement::parse("(vector,(0,20000,128))")->node_of(2'559'999), 19'999);
}

TEST(Placement, WrapsAroundAShortList) {
    EXPECT_THAT(nodes("(vector,(0,2,1))", 5), ElementsAre(0, 1, 0, 1, 0));
}

TEST(Placement, ReadsBareNodesAndRepeats) {
    EXPECT_THAT(nodes("(vector,[(0,2,1)]x2,0)", 5), ElementsAre(0, 1, 0, 1, 0));
    EXPECT_THAT(nodes("(vector,3,[1,[2]x2]x2,0)", 8), ElementsAre(3, 1, 2, 2, 1, 2, 2, 0));
}

TEST(Placement, FoldsRunsAndCycles) {
    EXPECT_EQ(Placement::of_nodes({0, 0, 1, 1, 2}).mapping(), "(vector,(0,2,2),(2,1,1))");
    EXPECT_EQ(Placement::of_nodes({0, 1, 2, 0, 1, 2, 0}).mapping(), "(vector,(0,3,1))");
    EXPECT_THAT(nodes(Placement::of_nodes({1, 0, 1, 1, 2}).mapping(), 5), ElementsAre(1, 0, 1, 1, 2));
    EXPECT_THROW(Placement::of_nodes({0, -1}), Error);
}

TEST(Placement, EmptyMeansUnknown) { EXPECT_FALSE(Placement::parse("")); }

TEST(Placement, RefusesWhatIsMalformedOrHuge) {
    for (const char* mapping : {"vector", "(vector,)", "(vector,(0,0,1))", "(vector,(0,1))", "(vector,-1)",
                                "(vector,0)0", "(vector,[0]x0)", "(vector,[0]x2000000000)",
                                "(vector,(0,70000,70000))", "(vector,(2147483647,2,1))"})
        EXPECT_THROW(Placement::parse(mapping), Error) << mapping;
    EXPECT_THROW(Placement::parse("(vector," + std::string(100'000, '[')), Error);
}

}  // namespace
}  // namespace methane::pmi
