#include <algorithm>
#include <numeric>
#include <random>

#include "ranks.hpp"

namespace methane::test {
namespace {

bool has(const Ranks& ranks, int rank) { return std::count(ranks.begin(), ranks.end(), rank) > 0; }

Ranks filtered(Ranks ranks, const Ranks& other, bool keep_common) {
    std::erase_if(ranks, [&](int rank) { return has(other, rank) != keep_common; });
    return ranks;
}

Ranks random_ranks(std::mt19937& random, int size) {
    Ranks ranks = first_ranks(size);
    std::shuffle(ranks.begin(), ranks.end(), random);
    ranks.resize(random() % (size + 1));
    return ranks;
}

int model_comparison(const Ranks& left, const Ranks& right) {
    if (left == right) return MPI_IDENT;
    return std::is_permutation(left.begin(), left.end(), right.begin(), right.end()) ? MPI_SIMILAR
                                                                                     : MPI_UNEQUAL;
}

TEST(Groups, OperationsMatchAModel) {
    std::mt19937 random(11);
    for (int round = 0; round < 300; ++round) {
        const Ranks left = random_ranks(random, world_size()), right = random_ranks(random, world_size());
        MPI_Group one = group_of(left), other = group_of(right), result = MPI_GROUP_NULL;

        Ranks both = left;
        for (const int rank : filtered(right, left, false)) both.push_back(rank);
        ASSERT_SUCCESS(MPI_Group_union(one, other, &result));
        EXPECT_EQ(take_members(result), both);
        ASSERT_SUCCESS(MPI_Group_intersection(one, other, &result));
        EXPECT_EQ(take_members(result), filtered(left, right, true));
        ASSERT_SUCCESS(MPI_Group_difference(one, other, &result));
        EXPECT_EQ(take_members(result), filtered(left, right, false));

        const Ranks positions = random_ranks(random, static_cast<int>(left.size()));
        Ranks picked;
        for (const int position : positions) picked.push_back(left[position]);
        ASSERT_SUCCESS(MPI_Group_excl(one, static_cast<int>(positions.size()), positions.data(), &result));
        EXPECT_EQ(take_members(result), filtered(left, picked, false));

        int comparison = -1, rank = -1;
        ASSERT_SUCCESS(MPI_Group_compare(one, other, &comparison));
        EXPECT_EQ(comparison, model_comparison(left, right));
        ASSERT_SUCCESS(MPI_Group_rank(one, &rank));
        const auto own = std::find(left.begin(), left.end(), world_rank());
        EXPECT_EQ(rank, own == left.end() ? MPI_UNDEFINED : own - left.begin());
        EXPECT_EQ(take_members(one), left);
        EXPECT_EQ(take_members(other), right);
    }
}

TEST(Groups, RangesRunBothWays) {
    SKIP_UNLESS_RANKS(4);
    MPI_Group four = group_of({0, 1, 2, 3}), result = MPI_GROUP_NULL;
    int ranges[][3] = {{3, 0, -2}, {2, 2, 9}};
    ASSERT_SUCCESS(MPI_Group_range_incl(four, 2, ranges, &result));
    EXPECT_EQ(take_members(result), (Ranks{3, 1, 2}));
    ASSERT_SUCCESS(MPI_Group_range_excl(four, 1, ranges, &result));
    EXPECT_EQ(take_members(result), (Ranks{0, 2}));
    MPI_Group_free(&four);
}

TEST(Groups, TranslationKeepsProcNullAndMarksStrangers) {
    MPI_Group first = group_of({0});
    const Ranks ranks{MPI_PROC_NULL, 0};
    Ranks translated(2);
    ASSERT_SUCCESS(MPI_Group_translate_ranks(first, 2, ranks.data(), MPI_GROUP_EMPTY, translated.data()));
    EXPECT_EQ(translated, (Ranks{MPI_PROC_NULL, MPI_UNDEFINED}));
    EXPECT_EQ(group_of({}), MPI_GROUP_EMPTY);
    MPI_Group_free(&first);
}

TEST(Groups, BadArgumentsAreRefused) {
    MPI_Group first = group_of({0}), result = MPI_GROUP_NULL;
    const int twice[] = {0, 0}, outside[] = {1};
    int no_stride[][3] = {{0, 0, 0}}, too_far[][3] = {{0, 2000000000, 1}};
    EXPECT_ERROR(MPI_Group_incl(first, 2, twice, &result), MPI_ERR_RANK, "rank 0 is named twice");
    EXPECT_ERROR(MPI_Group_excl(first, 1, outside, &result), MPI_ERR_RANK, "rank 1");
    EXPECT_ERROR(MPI_Group_incl(first, -1, twice, &result), MPI_ERR_ARG);
    EXPECT_ERROR(MPI_Group_range_incl(first, 1, no_stride, &result), MPI_ERR_ARG, "stride 0");
    EXPECT_ERROR(MPI_Group_range_excl(first, 1, too_far, &result), MPI_ERR_RANK, "2000000000");
    EXPECT_ERROR(MPI_Group_union(first, MPI_GROUP_NULL, &result), MPI_ERR_GROUP);
    MPI_Group_free(&first);
}

}  // namespace
}  // namespace methane::test
