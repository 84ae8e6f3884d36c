// One-sided operations and epochs, on each flavor of window.
#include <numeric>
#include <random>

#include "windows.hpp"

namespace methane::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Ints = std::vector<int>;

Ints counting(int length, int rank) {
    Ints values(length);
    std::iota(values.begin(), values.end(), rank * 1'000'000);
    return values;
}

// Commits a new type, and frees it at the end of the scope.
struct Type {
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    ~Type() { MPI_Type_free(&handle); }
    operator MPI_Datatype() {
        MPI_Type_commit(&handle);
        return handle;
    }
};

MPI_Group group_of(int rank) {
    MPI_Group world, one;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &one);
    MPI_Group_free(&world);
    return one;
}

class OneSided : public testing::TestWithParam<Flavor> {
protected:
    const int me = world_rank(), left = left_rank(), right = right_rank(), ranks = world_size();
};

TEST_P(OneSided, PutsAndGetsOfEachSizeArriveByTheNextFence) {
    for (const int length : {0, 1, 5, 600, 4095, 4096, 300'000}) {
        const Array<int> window(GetParam(), length);
        const Ints mine = counting(length, me);
        Ints back(length);
        MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
        EXPECT_SUCCESS(
            MPI_Put(mine.data(), length, MPI_INT, right, window.at(right), length, MPI_INT, window));
        MPI_Win_fence(0, window);
        EXPECT_EQ(Ints(window.data(), window.data() + length), counting(length, left));
        EXPECT_SUCCESS(
            MPI_Get(back.data(), length, MPI_INT, right, window.at(right), length, MPI_INT, window));
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
        EXPECT_EQ(back, mine);
    }
}

TEST_P(OneSided, PostStartCompleteAndWaitOrderTheEpochs) {
    const Array<int> window(GetParam(), 1);
    MPI_Group origin = group_of(left), target = group_of(right);
    for (int round = 0; round < 20; ++round) {
        const int value = round * 100 + me, assertion = round % 3 == 0 ? MPI_MODE_NOCHECK : 0;
        EXPECT_SUCCESS(MPI_Win_post(origin, assertion, window));
        if (assertion) MPI_Barrier(MPI_COMM_WORLD);
        EXPECT_SUCCESS(MPI_Win_start(target, assertion, window));
        EXPECT_SUCCESS(MPI_Put(&value, 1, MPI_INT, right, window.at(right), 1, MPI_INT, window));
        EXPECT_SUCCESS(MPI_Win_complete(window));
        if (round % 2 == 0) MPI_Win_wait(window);
        for (int done = round % 2 == 0; !done;) ASSERT_SUCCESS(MPI_Win_test(window, &done));
        EXPECT_EQ(*window.data(), round * 100 + left);
    }
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

TEST(Post, DoesNotBlockWhenUnreceivedMessagesHaveUsedUpAllCredit) {
    const int me = world_rank(), left = left_rank(), right = right_rank();
    const Array<int> window(Flavor::created, 1);
    // 40 MiB, and then empty messages for the last of the credit.
    Ints sizes(2560, 16384);
    sizes.resize(sizes.size() + 256, 0);
    std::vector<char> sent(sizes[0]), received(sizes[0]);
    std::vector<MPI_Request> sends(sizes.size());
    for (std::size_t at = 0; at < sizes.size(); ++at)
        MPI_Isend(sent.data(), sizes[at], MPI_BYTE, left, 0, MPI_COMM_WORLD, &sends[at]);

    MPI_Group origin = group_of(left), target = group_of(right);
    EXPECT_SUCCESS(MPI_Win_post(origin, 0, window));
    EXPECT_SUCCESS(MPI_Win_start(target, 0, window));
    const int value = me + 100;
    EXPECT_SUCCESS(MPI_Put(&value, 1, MPI_INT, right, 0, 1, MPI_INT, window));
    EXPECT_SUCCESS(MPI_Win_complete(window));
    EXPECT_SUCCESS(MPI_Win_wait(window));
    EXPECT_EQ(*window.data(), left + 100);

    for (const int size : sizes)
        MPI_Recv(received.data(), size, MPI_BYTE, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_SUCCESS(MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE));
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

TEST_P(OneSided, LocksExcludeWritersFromEachOtherAndFromReaders) {
    constexpr int rounds = 40;
    const Array<int> window(GetParam(), 2);
    for (int round = 0; round < rounds; ++round) {
        int pair[2];
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        for (int index : {0, 1}) {
            MPI_Get(&pair[index], 1, MPI_INT, 0, window.at(0, index), 1, MPI_INT, window);
            MPI_Win_flush_local(0, window);
            ++pair[index];
            MPI_Put(&pair[index], 1, MPI_INT, 0, window.at(0, index), 1, MPI_INT, window);
            MPI_Win_flush(0, window);
        }
        MPI_Win_unlock(0, window);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Get(pair, 2, MPI_INT, 0, window.at(0), 2, MPI_INT, window);
        MPI_Win_unlock(0, window);
        EXPECT_EQ(pair[0], pair[1]);
    }
    EXPECT_THAT(window.settled(), Each(me == 0 ? rounds * ranks : 0));
}

TEST_P(OneSided, ALockLastsUntilALongGetHasReadAll) {
    SKIP_UNLESS_RANKS(2);
    constexpr int length = 500'000;
    const Array<int> window(GetParam(), length, 1);
    const bool reads = me == ranks - 1;
    if (reads) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (reads) {
        Ints back(length);
        MPI_Get(back.data(), length, MPI_INT, 0, window.at(0), length, MPI_INT, window);
        MPI_Win_unlock(0, window);
        EXPECT_EQ(std::ranges::count(back, 1), length);
    } else if (me == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        std::fill_n(window.data(), length, 2);
        MPI_Win_unlock(0, window);
    }
}

TEST_P(OneSided, ARankThatLocksInALoopLetsOthersIn) {
    for (const int type : {MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE}) {
        const Array<int> window(GetParam(), 1);
        const int one = 1;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Accumulate(&one, 1, MPI_INT, 0, window.at(0), 1, MPI_INT, MPI_SUM, window);
        MPI_Win_unlock(0, window);
        for (int seen = 0; me == 0 && seen < ranks;) {
            MPI_Win_lock(type, 0, 0, window);
            seen = *window.data();
            MPI_Win_unlock(0, window);
        }
        EXPECT_THAT(window.settled(), ElementsAre(me == 0 ? ranks : 0));
    }
}

TEST_P(OneSided, ATargetOutsideMpiIsServed) {
    SKIP_UNLESS_RANKS(2);
    const Array<int> window(GetParam(), 1);
    if (me == 1) {
        const int value = 7;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Accumulate(&value, 1, MPI_INT, 0, window.at(0), 1, MPI_INT, MPI_REPLACE, window);
        MPI_Win_unlock(0, window);
    }
    while (me == 0 && *static_cast<volatile int*>(window.data()) == 0) usleep(100);
    EXPECT_THAT(window.settled(), ElementsAre(me == 0 ? 7 : 0));
}

TEST_P(OneSided, AtomicsLoseNoUpdateWhicheverDomainTheyUse) {
    constexpr long rounds = 60, one = 1;
    for (const char* ops : {"any", "sum,cswap,no_op"}) {
        const Array<long> window(GetParam(), 4, 0, Hints{{"which_accumulate_ops", ops}});
        long tickets = 0, seen = 0, old = 0;
        const long ones[2] = {1, 1};
        MPI_Win_lock_all(0, window);
        for (long round = 0; round < rounds; ++round, tickets += old) {
            for (bool won = false; !won; won = old == seen, seen = old + won) {
                const long next = seen + 1;
                MPI_Compare_and_swap(&next, &seen, &old, MPI_LONG, 0, window.at(0, 0), window);
                MPI_Win_flush(0, window);
            }
            MPI_Accumulate(ones, 2, MPI_LONG, 0, window.at(0, 1), 2, MPI_LONG, MPI_SUM, window);
            MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, window.at(0, 3), MPI_SUM, window);
            MPI_Win_flush_all(window);
        }
        const long total = rounds * ranks;
        MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        EXPECT_EQ(tickets, total * (total - 1) / 2);
        long counters[4];
        EXPECT_SUCCESS(MPI_Get_accumulate(nullptr, 0, MPI_DATATYPE_NULL, counters, 4, MPI_LONG, 0,
                                          window.at(0), 4, MPI_LONG, MPI_NO_OP, window));
        MPI_Win_unlock_all(window);
        EXPECT_THAT(counters, Each(total));
    }
}

TEST_P(OneSided, FortransKindsCountAsPredefinedInAtomics) {
    const Array<int> window(GetParam(), 1, 5);
    MPI_Datatype kind = MPI_DATATYPE_NULL;
    MPI_Type_create_f90_integer(9, &kind);
    const int two = 2, seven = 7, nine = 9;
    int old[2] = {};
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
    EXPECT_SUCCESS(MPI_Fetch_and_op(&two, &old[0], kind, right, window.at(right), MPI_SUM, window));
    EXPECT_SUCCESS(MPI_Compare_and_swap(&nine, &seven, &old[1], kind, right, window.at(right), window));
    MPI_Win_unlock(right, window);
    EXPECT_THAT(old, ElementsAre(5, 7));
    EXPECT_THAT(window.settled(), ElementsAre(9));
}

TEST_P(OneSided, AccumulatesKeepTheirOrder) {
    constexpr int length = 20'000;
    const Array<int> window(GetParam(), length, -1);
    const Ints threes(length, 3), fours(length, 4);
    Ints before(length);
    const MPI_Aint start = window.at(right);
    MPI_Win_lock(MPI_LOCK_SHARED, right, MPI_MODE_NOCHECK, window);
    MPI_Accumulate(threes.data(), length, MPI_INT, right, start, length, MPI_INT, MPI_REPLACE, window);
    MPI_Accumulate(fours.data(), length, MPI_INT, right, start, length, MPI_INT, MPI_PROD, window);
    // The operand is shorter than the target.
    MPI_Get_accumulate(threes.data(), 1, MPI_INT, before.data(), length, MPI_INT, right, start, length,
                       MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(right, window);
    Ints expected(length, 12);
    EXPECT_EQ(before, expected);
    expected[0] = 15;
    EXPECT_EQ(window.settled(), expected);
}

TEST_P(OneSided, PairsWithGapsAccumulate) {
    struct Pair {
        short value;
        int index;
    };
    constexpr int length = 18'000;
    const Array<Pair> window(GetParam(), length, {-1, -1});
    std::vector<Pair> mine(length);
    for (int index = 0; index < length; ++index) mine[index] = {static_cast<short>((index + me) % ranks), me};
    MPI_Win_fence(0, window);
    EXPECT_SUCCESS(MPI_Accumulate(mine.data(), length, MPI_SHORT_INT, 0, window.at(0), length, MPI_SHORT_INT,
                                  MPI_MAXLOC, window));
    MPI_Win_fence(0, window);
    for (int index = 0; me == 0 && index < length; ++index) {
        ASSERT_EQ(window.data()[index].value, ranks - 1);
        ASSERT_EQ(window.data()[index].index, ranks - 1 - index % ranks);
    }
}

TEST_P(OneSided, StridedRequestsCompleteOnlyWithTheirData) {
    for (const int length : {3, 50'000}) {
        for (const bool target_is_strided : {false, true}) {
            const Array<int> window(GetParam(), 2 * length);
            Type strided;
            MPI_Type_vector(length, 1, 2, MPI_INT, &strided.handle);
            const MPI_Datatype type = target_is_strided ? strided : MPI_INT;
            const int count = target_is_strided ? 1 : length;
            Ints buffer = counting(2 * length, me), expected = buffer;
            for (int index = 1; index < 2 * length; index += 2) expected[index] = -1;
            const auto wait_and_take = [&](MPI_Request request) {
                EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
                Ints taken = buffer;
                std::fill(buffer.begin(), buffer.end(), -1);
                return taken;
            };

            MPI_Request request;
            MPI_Win_lock_all(0, window);
            MPI_Rput(buffer.data(), 1, strided, right, window.at(right), count, type, window, &request);
            wait_and_take(request);
            MPI_Win_flush(right, window);
            MPI_Rget(buffer.data(), 1, strided, right, window.at(right), count, type, window, &request);
            EXPECT_EQ(wait_and_take(request), expected);
            // Subtracts 1, and fetches what that made.
            MPI_Raccumulate(buffer.data(), 1, strided, right, window.at(right), count, type, MPI_SUM, window,
                            &request);
            wait_and_take(request);
            MPI_Rget_accumulate(nullptr, 0, MPI_INT, buffer.data(), 1, strided, right, window.at(right),
                                count, type, MPI_NO_OP, window, &request);
            for (int index = 0; index < 2 * length; index += 2) --expected[index];
            EXPECT_EQ(wait_and_take(request), expected);
            MPI_Win_unlock_all(window);
        }
    }
}

TEST_P(OneSided, ATargetTypeMayHaveAHundredThousandIrregularBlocks) {
    constexpr int blocks = 100'000;
    std::mt19937 random(4);
    Ints lengths, starts, places;
    int end = 0;
    for (int block = 0; block < blocks; ++block) {
        starts.push_back(end += 1 + static_cast<int>(random() % 3));
        lengths.push_back(1 + static_cast<int>(random() % 3));
        for (int index = 0; index < lengths.back(); ++index) places.push_back(end++);
    }
    Type irregular;
    MPI_Type_indexed(blocks, lengths.data(), starts.data(), MPI_INT, &irregular.handle);
    const int count = static_cast<int>(places.size());
    const Ints mine = counting(count, me), theirs = counting(count, left);
    Ints old(count), expected(end, -1);
    for (int index = 0; index < count; ++index) expected[places[index]] = 2 * theirs[index];

    const Array<int> window(GetParam(), end, -1);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
    EXPECT_SUCCESS(MPI_Put(mine.data(), count, MPI_INT, right, window.at(right), 1, irregular, window));
    MPI_Win_flush(right, window);
    EXPECT_SUCCESS(MPI_Get_accumulate(mine.data(), count, MPI_INT, old.data(), count, MPI_INT, right,
                                      window.at(right), 1, irregular, MPI_SUM, window));
    MPI_Win_unlock(right, window);
    EXPECT_EQ(old, mine);
    EXPECT_EQ(window.settled(), expected);
}

TEST_P(OneSided, AccumulatesHonorLowerBoundsAndMpiBottom) {
    const Array<int> window(GetParam(), 6, 100);
    const int operand[2] = {1, 2};
    int result[2] = {};
    Type absolute_operand, absolute_result, shifted, backwards;
    MPI_Aint address = 0;
    MPI_Get_address(operand, &address);
    MPI_Type_create_hindexed_block(1, 2, &address, MPI_INT, &absolute_operand.handle);
    MPI_Get_address(result, &address);
    MPI_Type_create_hindexed_block(1, 2, &address, MPI_INT, &absolute_result.handle);
    const int ahead = 3, behind[2] = {-2, -5};
    MPI_Type_create_indexed_block(1, 2, &ahead, MPI_INT, &shifted.handle);
    MPI_Type_create_indexed_block(2, 1, behind, MPI_INT, &backwards.handle);

    MPI_Win_fence(0, window);
    EXPECT_SUCCESS(MPI_Accumulate(MPI_BOTTOM, 1, absolute_operand, right, window.at(right, 1), 1, shifted,
                                  MPI_SUM, window));
    EXPECT_SUCCESS(MPI_Get_accumulate(MPI_BOTTOM, 1, absolute_operand, MPI_BOTTOM, 1, absolute_result, right,
                                      window.at(right, 7), 1, backwards, MPI_SUM, window));
    MPI_Win_fence(0, window);
    EXPECT_THAT(result, ElementsAre(102, 100));
    EXPECT_THAT(window.settled(), ElementsAre(100, 100, 102, 100, 101, 103));
}

// A dynamic window's target reports the error, so it may come from the flush.
TEST_P(OneSided, AnAccessOutsideTheWindowFailsAndWritesNothing) {
    for (const int length : {4, 40'000}) {
        const Array<int> window(GetParam(), length);
        Ints ones(length, 1);
        Type spread;
        MPI_Type_vector(length / 2 + 1, 1, 2, MPI_INT, &spread.handle);
        const auto outcome = [&](int code) {
            return code != MPI_SUCCESS ? code : MPI_Win_flush(right, window);
        };
        MPI_Win_lock_all(0, window);
        for (const int index : {-1, 1}) {
            const MPI_Aint at = window.at(right, index);
            EXPECT_ERROR(outcome(MPI_Put(ones.data(), length, MPI_INT, right, at, length, MPI_INT, window)),
                         MPI_ERR_RMA_RANGE);
            EXPECT_ERROR(outcome(MPI_Get(ones.data(), length, MPI_INT, right, at, length, MPI_INT, window)),
                         MPI_ERR_RMA_RANGE);
            EXPECT_ERROR(outcome(MPI_Accumulate(ones.data(), length, MPI_INT, right, at, length, MPI_INT,
                                                MPI_SUM, window)),
                         MPI_ERR_RMA_RANGE);
        }
        EXPECT_ERROR(outcome(MPI_Put(ones.data(), length / 2 + 1, MPI_INT, right, window.at(right), 1, spread,
                                     window)),
                     MPI_ERR_RMA_RANGE);
        EXPECT_ERROR(outcome(MPI_Put(ones.data(), 1, MPI_INT, right, INT64_MAX - 1, 1, MPI_INT, window)),
                     MPI_ERR_RMA_RANGE);
        EXPECT_SUCCESS(MPI_Win_unlock_all(window));
        EXPECT_EQ(ones, Ints(length, 1));
        EXPECT_EQ(window.settled(), Ints(length, 0));
    }
}

TEST_P(OneSided, CallsOutOfTurnFailAndWriteNothing) {
    const Array<int> window(GetParam(), 1);
    int value = 1;
    MPI_Win handle = window;
    const auto put = [&](int rank) {
        return MPI_Put(&value, 1, MPI_INT, rank, window.at(rank), 1, MPI_INT, window);
    };
    EXPECT_ERROR(put(right), MPI_ERR_RMA_SYNC, "no epoch is open");
    EXPECT_ERROR(MPI_Win_unlock(right, window), MPI_ERR_RMA_SYNC);
    EXPECT_ERROR(MPI_Win_unlock_all(window), MPI_ERR_RMA_SYNC);
    EXPECT_ERROR(MPI_Win_flush(right, window), MPI_ERR_RMA_SYNC);
    EXPECT_ERROR(MPI_Win_flush_local_all(window), MPI_ERR_RMA_SYNC);
    EXPECT_ERROR(MPI_Win_complete(window), MPI_ERR_RMA_SYNC);
    EXPECT_ERROR(MPI_Win_wait(window), MPI_ERR_RMA_SYNC);

    MPI_Win_fence(0, window);
    MPI_Get(&value, 0, MPI_INT, right, window.at(right), 0, MPI_INT, window);
    EXPECT_ERROR(MPI_Win_lock_all(0, window), MPI_ERR_RMA_SYNC, "MPI_Win_fence");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    EXPECT_ERROR(put(right), MPI_ERR_RMA_SYNC);

    MPI_Win_start(MPI_GROUP_EMPTY, 0, window);
    EXPECT_ERROR(put(right), MPI_ERR_RMA_SYNC, "not in the group");
    EXPECT_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, me, 0, window), MPI_ERR_RMA_SYNC, "MPI_Win_complete");
    MPI_Win_complete(window);

    MPI_Win_lock(MPI_LOCK_SHARED, me, 0, window);
    EXPECT_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, me, 0, window), MPI_ERR_RMA_SYNC, "already");
    if (right != me) {
        EXPECT_ERROR(put(right), MPI_ERR_RMA_SYNC);
    }
    EXPECT_ERROR(MPI_Win_fence(0, window), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    EXPECT_ERROR(MPI_Win_free(&handle), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    MPI_Win_unlock(me, window);
    EXPECT_THAT(window.settled(), ElementsAre(0));
}

INSTANTIATE_TEST_SUITE_P(Flavors, OneSided, each_flavor);

}  // namespace
}  // namespace methane::test
