// The costs that the rows' summaries state.
#include <gtest/gtest.h>

#include "coll/selection/catalog.hpp"
#include "simulator/problem.hpp"

namespace methane::simulator {
namespace {

using enum coll::Collective;

struct Claim {
    coll::Collective collective;
    const char* choice;
    int ranks;
    Count words;
    Count steps, messages, most_words_sent;
};

// clang-format off
constexpr Claim claims[] = {
    // collective  choice                              ranks words steps messages     most sent
    {barrier,   "dissemination",                        1000,    0,  10, 1000 * 10,          0},
    {barrier,   "dissemination:radix=3",                  27,    0,   3, 27 * 3 * 2,         0},
    {barrier,   "recursive_doubling:radix=4",             64,    0,   3, 64 * 3 * 3,         0},
    {barrier,   "tree:radix=4",                           64,    0,   6, 2 * 63,             0},
    {barrier,   "linear",                                 20,    0,   2, 2 * 19,             0},
    {barrier,   "double_ring",                            20,    0,  39, 39,                 0},
    {bcast,     "binomial",                             4096,    5,  12, 4095,          12 * 5},
    {bcast,     "bine",                                 4096,    5,  12, 4095,          12 * 5},
    {bcast,     "circulant",                            1024,    5,  10, 1023,          10 * 5},
    {bcast,     "scatter_doubling_allgather",             16,   16,   8, 16 * 4,        2 * 15},
    {reduce,    "binomial:radix=2",                       64,    5,   6, 63,                 5},
    {reduce,    "circulant:segment=4",                  1000,   40,  49, 999 * 40,          40},
    {reduce,    "double_binary_tree:segment=4",          100,   40,  26, 99 * 40,           40},
    {reduce,    "reduce_scatter_gather",                  16,   16,   8, 16 * 4 + 15,   15 + 8},
    {allreduce, "recursive_doubling",                   4096,    1,  12, 4096 * 12,         12},
    {allreduce, "recursive_doubling:radix=4",             64,    1,   3, 64 * 3 * 3,         9},
    {allreduce, "recursive_doubling",                     12,    1,   5, 8 * 3 + 2 * 4,      4},
    {allreduce, "reduce_scatter_allgather",               64,   64,  12, 64 * 12,       2 * 63},
    {allreduce, "swing",                                  64,   64,  12, 64 * 12,       2 * 63},
    {allreduce, "ring",                                   30,   30,  58, 30 * 58,       2 * 29},
    {allreduce, "alltoall_allgather",                     30,   30,   2, 2 * 30 * 29,   2 * 29},
    {reduce_scatter_block, "recursive_halving",           64,    1,   6, 64 * 6,            63},
    {reduce_scatter_block, "pairwise",                    30,    1,  29, 30 * 29,           29},
    {allgather, "bruck",                                 100,    1,   7, 100 * 7,           99},
    {allgather, "neighbor_exchange",                      30,    1,  15, 30 * 15,           29},
    {allgather, "sparbit",                                30,    1,   5, 30 * 29,           29},
    {allgather, "mesh:ways=3",                            60,    1,   3, 60 * (2 + 3 + 4),  59},
    {alltoall,  "bruck",                                  64,    1,   6, 64 * 6,        6 * 32},
    {alltoall,  "recursive_doubling",                     64,    1,   6, 64 * 6,        6 * 32},
    {alltoall,  "ring",                                   10,    1,   9, 10 * 9,            45},
    {alltoall,  "scattered:window=4",                     17,    1,   4, 17 * 16,           16},
    {gather,    "binomial",                               64,    1,   6, 63,                32},
    {scatter,   "binomial",                               64,    1,   6, 63,                63},
    {scan,      "recursive_doubling",                     16,    1,   4, 15 + 14 + 12 + 8,   4},
};
// clang-format on

// Without eager sends, a step is a round: no rank runs ahead of its partners.
Cost cost_of(coll::Collective collective, const char* choice, coll::Placement placement, Count words) {
    return solve({collective, std::move(placement), words}, &coll::parse_choice(collective, choice),
                 {.eager_limit = -1});
}

TEST(Costs, AreAsStated) {
    for (const Claim& claim : claims) {
        SCOPED_TRACE(
            fmt::format("{} by {} on {} ranks", name_of(claim.collective), claim.choice, claim.ranks));
        const Cost cost = cost_of(claim.collective, claim.choice, place(claim.ranks, 1), claim.words);
        EXPECT_EQ(cost.steps, claim.steps);
        EXPECT_EQ(cost.messages, claim.messages);
        EXPECT_EQ(cost.most_bytes_sent, claim.most_words_sent * 4);
    }
}

TEST(Costs, CirculantSkipsAreOptimalAtAnySize) {
    for (int size = 2; size <= 70; ++size) {
        const Count rounds = std::bit_width(size - 1U);
        for (const coll::Collective collective : {reduce_scatter_block, allgather}) {
            const Cost cost = cost_of(collective, "circulant", place(size, 1), 1);
            EXPECT_EQ(cost.steps, rounds);
            EXPECT_EQ(cost.most_bytes_sent, (size - 1) * 4);
        }
    }
}

// Their point shows where nodes do not line up with the powers of two.
TEST(Costs, BineAndSwingCrossTheNetworkLessThanTheirBinaryKin) {
    const coll::Placement placement = place(256, 11);
    const auto traffic = [&](coll::Collective collective, const char* choice) {
        return cost_of(collective, choice, placement, 256).network_bytes;
    };
    EXPECT_LT(traffic(bcast, "bine"), traffic(bcast, "binomial"));
    EXPECT_LT(traffic(allreduce, "swing"), traffic(allreduce, "reduce_scatter_allgather"));
}

// The rules for large jobs come from this model, and should keep up with the tables.
TEST(Costs, SelectionIsNearTheBestRowOnManyNodes) {
    constexpr double tolerance = 1.25;
    const std::pair<coll::Collective, Count> calls[] = {{barrier, 0},
                                                        {bcast, 2},
                                                        {bcast, 8192},
                                                        {bcast, 65536},
                                                        {reduce, 2},
                                                        {reduce, 16384},
                                                        {allreduce, 2},
                                                        {allreduce, 32768},
                                                        {allgather, 2},
                                                        {allgather, 512},
                                                        {alltoall, 2},
                                                        {alltoall, 512},
                                                        {gather, 2},
                                                        {scatter, 4096},
                                                        {reduce_scatter_block, 2},
                                                        {reduce_scatter_block, 1024}};
    for (const auto& [collective, words] : calls) {
        const Problem problem{.collective = collective,
                              .placement = place(40, 40),
                              .count = words,
                              .operation = Operation::charged_sum};
        const double selected = solve(problem, nullptr).seconds;
        for (const coll::Algorithm* row : coll::algorithms_of(collective)) {
            if (row->glue || !coll::applies(*row, shape_of(problem))) continue;
            const double other = solve(problem, &coll::parse_choice(collective, row->name)).seconds;
            EXPECT_LE(selected, tolerance * other) << row->name << " is faster in a " << problem.text();
        }
    }
}

}  // namespace
}  // namespace methane::simulator
