// The netmod's own collectives, asked for by name. Where a path or a build lacks them, others step in.
#include <array>
#include <numeric>
#include <vector>

#include "support.hpp"

namespace methane::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class NetmodCollectives : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override { comm = duplicate(MPI_COMM_WORLD); }
    void TearDown() override { EXPECT_SUCCESS(MPI_Comm_free(&comm)); }

    static MPI_Comm duplicate(MPI_Comm original) {
        std::vector<std::string> collectives = {"barrier", "bcast", "allreduce"};
        if (GetParam() == std::string("offload"))
            collectives.insert(collectives.end(), {"reduce", "allgather", "alltoall"});
        MPI_Info info;
        MPI_Info_create(&info);
        for (const std::string& name : collectives)
            MPI_Info_set(info, ("methane_coll_" + name).c_str(), GetParam());
        MPI_Comm copy = MPI_COMM_NULL;
        EXPECT_SUCCESS(MPI_Comm_dup_with_info(original, info, &copy));
        MPI_Info_free(&info);
        return copy;
    }

    MPI_Comm comm = MPI_COMM_NULL;
    const int rank = world_rank(), size = world_size(), rank_sum = size * (size - 1) / 2;
};

TEST_P(NetmodCollectives, NoRankLeavesABarrierBeforeTheLastHasEntered) {
    for (int late = 0; late < size; ++late) {
        MPI_Request barrier;
        if (rank != late) {
            ASSERT_SUCCESS(MPI_Ibarrier(comm, &barrier));
            for (int turn = 0, done = 0; turn < 20; ++turn) {
                MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
                ASSERT_FALSE(done);
            }
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == late) {
            ASSERT_SUCCESS(MPI_Ibarrier(comm, &barrier));
        }
        ASSERT_SUCCESS(MPI_Wait(&barrier, MPI_STATUS_IGNORE));
    }
}

TEST_P(NetmodCollectives, BcastFromEachRootIntoAnotherLayout) {
    MPI_Datatype every_other;
    MPI_Type_vector(3, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    for (int root = 0; root < size; ++root) {
        std::array<int, 5> data = {-1, -1, -1, -1, -1};
        if (rank == root) {
            data = {root, root + 1, root + 2};
            ASSERT_SUCCESS(MPI_Bcast(data.data(), 3, MPI_INT, root, comm));
        } else {
            ASSERT_SUCCESS(MPI_Bcast(data.data(), 1, every_other, root, comm));
            EXPECT_THAT(data, ElementsAre(root, -1, root + 1, -1, root + 2));
        }
    }
    MPI_Type_free(&every_other);
}

TEST_P(NetmodCollectives, AllreduceAroundTheLongestSchedule) {
    for (const int count : {0, 1, 255, 256, 257, 50'000}) {
        std::vector<int> input(count, rank), result(count, -1);
        ASSERT_SUCCESS(MPI_Allreduce(input.data(), result.data(), count, MPI_INT, MPI_SUM, comm));
        EXPECT_THAT(result, Each(rank_sum));
        ASSERT_SUCCESS(MPI_Allreduce(MPI_IN_PLACE, input.data(), count, MPI_INT, MPI_MAX, comm));
        EXPECT_THAT(input, Each(size - 1));
    }
}

TEST_P(NetmodCollectives, AllreduceOfPairsWithAndWithoutPadding) {
    struct {
        double value;
        int index;
    } padded[2] = {{1.5 * rank, rank}, {-1.5 * rank, rank}};
    ASSERT_SUCCESS(MPI_Allreduce(MPI_IN_PLACE, padded, 2, MPI_DOUBLE_INT, MPI_MAXLOC, comm));
    EXPECT_EQ(padded[0].index, size - 1);
    EXPECT_EQ(padded[1].index, 0);
    int dense[2] = {-rank, rank};
    ASSERT_SUCCESS(MPI_Allreduce(MPI_IN_PLACE, dense, 1, MPI_2INT, MPI_MINLOC, comm));
    EXPECT_THAT(dense, ElementsAre(1 - size, size - 1));
}

TEST_P(NetmodCollectives, AllRanksGetTheSameRoundedSum) {
    double sum = 1.0 / (3 + rank) + (rank == 1 ? 1e9 : 0);
    ASSERT_SUCCESS(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm));
    std::vector<double> sums(size);
    MPI_Allgather(&sum, 1, MPI_DOUBLE, sums.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
    EXPECT_THAT(sums, Each(sum));
}

TEST_P(NetmodCollectives, ManyCallsOverlapOnCommunicatorsWithOtherRankOrders) {
    MPI_Comm backwards;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Comm other = duplicate(backwards);
    constexpr int calls = 40;
    std::vector<int> sums(calls), words(calls);
    std::vector<MPI_Request> requests(2 * calls);
    for (int call = 0; call < calls; ++call) {
        sums[call] = words[call] = call + rank;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[call], 1, MPI_INT, MPI_SUM, comm, &requests[call]);
        MPI_Ibcast(&words[call], 1, MPI_INT, call % size, other, &requests[calls + call]);
    }
    ASSERT_SUCCESS(MPI_Waitall(2 * calls, requests.data(), MPI_STATUSES_IGNORE));
    for (int call = 0; call < calls; ++call) {
        EXPECT_EQ(sums[call], call * size + rank_sum);
        EXPECT_EQ(words[call], call + size - 1 - call % size);
    }
    MPI_Comm_free(&other);
    MPI_Comm_free(&backwards);
}

TEST_P(NetmodCollectives, PersistentCallsStartInAnyOrderAndRepeat) {
    int input = 0, sum = 0, word = 0;
    MPI_Request requests[2];
    MPI_Allreduce_init(&input, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(&word, 1, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 5; ++round) {
        input = word = round + rank;
        MPI_Start(&requests[rank % 2]);
        MPI_Start(&requests[1 - rank % 2]);
        ASSERT_SUCCESS(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
        EXPECT_EQ(sum, round * size + rank_sum);
        EXPECT_EQ(word, round);
    }
    for (MPI_Request& request : requests) MPI_Request_free(&request);
}

TEST_P(NetmodCollectives, ReduceAllgatherAndAlltoallAlsoInPlace) {
    for (const bool in_place : {false, true}) {
        const int root = size - 1;
        int sum = rank;
        const void* source = in_place && rank == root ? MPI_IN_PLACE : &rank;
        ASSERT_SUCCESS(MPI_Reduce(source, &sum, 1, MPI_INT, MPI_SUM, root, comm));
        EXPECT_EQ(sum, rank == root ? rank_sum : rank);

        std::vector<int> all(size, rank), expected(size);
        ASSERT_SUCCESS(
            MPI_Allgather(in_place ? MPI_IN_PLACE : &rank, 1, MPI_INT, all.data(), 1, MPI_INT, comm));
        std::iota(expected.begin(), expected.end(), 0);
        EXPECT_EQ(all, expected);

        std::iota(all.begin(), all.end(), 100 * rank);
        const std::vector<int> sent = all;
        ASSERT_SUCCESS(
            MPI_Alltoall(in_place ? MPI_IN_PLACE : sent.data(), 1, MPI_INT, all.data(), 1, MPI_INT, comm));
        for (int from = 0; from < size; ++from) EXPECT_EQ(all[from], 100 * from + rank);
    }
}

INSTANTIATE_TEST_SUITE_P(Rows, NetmodCollectives, testing::Values("netmod", "offload"),
                         [](const auto& row) { return std::string(row.param); });

}  // namespace
}  // namespace methane::test
