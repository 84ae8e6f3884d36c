// The collectives that run in a node's shared memory.
#include <unistd.h>

#include <cmath>
#include <deque>
#include <fstream>
#include <map>
#include <random>

#include "collective_cases.hpp"

namespace methane::test {
namespace {

using Keys = std::map<std::string, std::string>;

struct KeyedComm : HintedComm {
    explicit KeyedComm(const Keys& keys = {}) {
        for (const auto& [key, value] : keys) EXPECT_SUCCESS(set(key, value));
    }
};

const Keys at_once = {{"methane_coll_shm_delay", "0"}};
const Keys never = {{"methane_coll_shm_delay", "1G"}};
const Keys tight = {
    {"methane_coll_shm_delay", "0"}, {"methane_coll_shm_pool", "64K"}, {"methane_coll_shm_segments", "4"}};

Keys with(Keys keys, const std::string& collective, const std::string& algorithm) {
    keys["methane_coll_" + collective] = algorithm;
    return keys;
}

std::vector<std::string> slot_rows(const std::string& collective) {
    std::vector<std::string> names = algorithm_names(collective);
    std::erase_if(names, [](const std::string& name) { return !name.starts_with("slots"); });
    if (names.size() > 1 && names[1] == "slots_central")
        names.emplace_back("slots_central:variant=last_to_come");
    return names;
}

bool is_one_node() {
    const KeyedComm comm(with({}, "barrier", "slots"));
    MPI_Barrier(comm);
    return comm.last_algorithm() == "slots";
}

class Slots : public testing::Test {
protected:
    void SetUp() override {
        if (!is_one_node()) GTEST_SKIP();
    }
};

// Barriers that went by messages are counted as runs of another row.
bool has_board(MPI_Comm comm) {
    const MPI_Count before = runs_of("barrier", "dissemination");
    MPI_Barrier(comm);
    return runs_of("barrier", "dissemination") == before;
}

TEST_F(Slots, EachRowMatchesTheReferenceWithAndWithoutABoard) {
    for (const std::string& collective : collective_names()) {
        ASSERT_THAT(slot_rows(collective), testing::Contains("slots")) << collective;
        for (const std::string& name : slot_rows(collective)) {
            for (const Keys& keys : {tight, never}) {
                SCOPED_TRACE(name + (keys == never ? " by messages" : ""));
                const KeyedComm comm(with(keys, collective, name));
                int turn = 0;
                for (const int length : {1, 6, 7, 300, 5000}) {
                    for (int variety = 0; variety < 4 && !HasFailure(); ++variety, ++turn)
                        check_collective(collective, {comm, Form(turn % 3), length, turn % world_size(),
                                                      variety % 2 == 1, variety >= 2});
                }
                check_collective(collective, {comm});
                ASSERT_EQ(comm.last_algorithm(), name);
            }
        }
    }
}

// Every rank draws the same numbers. Cells and pools go round many times, with posts of all lengths.
TEST_F(Slots, AnyMixOfCallsSharesOneBoard) {
    const std::vector<std::string> collectives = collective_names();
    const KeyedComm comm(tight);
    std::mt19937 dice(1);
    for (int call = 0; call < 600 && !HasFailure(); ++call) {
        const std::string& collective = collectives[dice() % collectives.size()];
        const int longest = 1 << dice() % 12;
        check_collective(collective,
                         {comm, Form(dice() % 2), static_cast<int>(dice() % longest),
                          static_cast<int>(dice() % world_size()), dice() % 2 == 0, dice() % 4 == 0});
    }
}

// Of two ranks, the one that waits long goes on in the general routine from the middle of its shortcut.
TEST_F(Slots, AShortCallWaitsForALateRank) {
    const KeyedComm comm(at_once);
    int turn = 0;
    for (const std::string& collective : collective_names()) {
        for (const Form form : {Form::blocking, Form::nonblocking}) {
            for (int variety = 0; variety < 4 && !HasFailure(); ++variety, ++turn) {
                if (world_rank() == variety % 2) usleep(300);
                check_collective(collective, {comm, form, turn % 3 == 0 ? 1 : 40, variety / 2 % world_size(),
                                              turn % 5 == 0});
            }
        }
    }
}

// The first rounds go by messages. In later ones the ranks are on time, or one of them is late.
TEST_F(Slots, EachRoundOfAPersistentCallHasItsOwnResult) {
    int input = 0, sum = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    ASSERT_SUCCESS(
        MPI_Allreduce_init(&input, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request));
    for (int round = 0; round < 200; ++round) {
        if (round % 7 == 0 && world_rank() == round % world_size()) usleep(300);
        input = round + world_rank();
        ASSERT_SUCCESS(MPI_Start(&request));
        ASSERT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
        ASSERT_EQ(sum, world_size() * (2 * round + world_size() - 1) / 2);
    }
    MPI_Request_free(&request);
}

// The late rank sleeps long enough for the root to fall asleep too.
TEST_F(Slots, ARootThatRunsAheadOverwritesNothingUnread) {
    const KeyedComm comm(tight);
    for (const int length : {1, 700}) {
        for (int call = 0; call < 300; ++call) {
            if (world_rank() == world_size() - 1 && call % 100 == 1) usleep(10'000);
            std::vector<int> data(length, world_rank() == 0 ? call : -1);
            MPI_Bcast(data.data(), length, MPI_INT, 0, comm);
            ASSERT_EQ(data, std::vector<int>(length, call));
        }
    }
}

TEST_F(Slots, SumsAreFoldedFromTheRightWithAndWithoutABoard) {
    const auto input_of = [](int rank, int index) {
        return std::ldexp(std::sin(rank + 7.0 * index), rank * 9 % 20);
    };
    const auto sums_of = [&](int ranks, int first, int count) {
        std::vector<double> sums(count);
        for (int index = 0; index < count; ++index) {
            for (int rank = ranks - 1; rank >= 0; --rank) sums[index] += input_of(rank, first + index);
        }
        return sums;
    };
    const int me = world_rank(), ranks = world_size();
    for (const int share : {5, 9000}) {
        const int count = share * ranks;
        std::vector<double> input(count), result(count), own(share);
        for (int index = 0; index < count; ++index) input[index] = input_of(me, index);
        const std::vector<double> total = sums_of(ranks, 0, count);
        for (const Keys& keys : {at_once, never}) {
            for (const std::string& name : slot_rows("allreduce")) {
                MPI_Allreduce(input.data(), result.data(), count, MPI_DOUBLE, MPI_SUM,
                              KeyedComm(with(keys, "allreduce", name)));
                EXPECT_TRUE(std::exchange(result, std::vector<double>(count)) == total) << name;
            }
            for (const std::string& name : slot_rows("reduce")) {
                MPI_Reduce(input.data(), result.data(), count, MPI_DOUBLE, MPI_SUM, ranks / 2,
                           KeyedComm(with(keys, "reduce", name)));
                EXPECT_TRUE(me != ranks / 2 || std::exchange(result, std::vector<double>(count)) == total)
                    << name;
            }
            MPI_Reduce_scatter_block(input.data(), own.data(), share, MPI_DOUBLE, MPI_SUM, KeyedComm(keys));
            EXPECT_TRUE(own == sums_of(ranks, me * share, share));
            MPI_Scan(input.data(), result.data(), count, MPI_DOUBLE, MPI_SUM,
                     KeyedComm(with(keys, "scan", "slots")));
            EXPECT_TRUE(result == sums_of(me + 1, 0, count));
        }
    }
}

// Each rank hears from the previous one twice, from itself, and if it is odd from the next one. Lengths
// differ by rank, and cross the longest that is posted.
TEST_F(Slots, NeighborsGetEachOthersShortAndLongBlocks) {
    const int me = world_rank();
    std::vector<int> sources = {left_rank(), me, left_rank()},
                     destinations = {right_rank(), right_rank(), me};
    if (me % 2 == 1) sources.push_back(right_rank());
    if (left_rank() % 2 == 1) destinations.push_back(left_rank());
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, sources.size(), sources.data(), MPI_UNWEIGHTED,
                                   destinations.size(), destinations.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                   &graph);
    const MPI_Count runs_before = runs_of("neighbor_allgatherv", "slots");
    constexpr int calls = 90, lengths[] = {0, 3, 500, 20'000, 13};
    for (int call = 0; call < calls; ++call) {
        const auto block_of = [&](int rank) {
            return std::vector<int>(lengths[(call + rank * (call % 3)) % 5], 100 * call + rank);
        };
        std::vector<int> counts, displacements, expected;
        for (const int source : sources) {
            const std::vector<int> block = block_of(source);
            counts.push_back(block.size());
            displacements.push_back(expected.size());
            expected.insert(expected.end(), block.begin(), block.end());
        }
        const std::vector<int> own = block_of(me);
        std::vector<int> received(expected.size(), -1);
        MPI_Request request = MPI_REQUEST_NULL;
        EXPECT_SUCCESS(call % 2 == 0
                           ? MPI_Neighbor_allgatherv(own.data(), own.size(), MPI_INT, received.data(),
                                                     counts.data(), displacements.data(), MPI_INT, graph)
                           : MPI_Ineighbor_allgatherv(own.data(), own.size(), MPI_INT, received.data(),
                                                      counts.data(), displacements.data(), MPI_INT, graph,
                                                      &request));
        EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
        ASSERT_TRUE(received == expected) << call;
    }
    EXPECT_EQ(runs_of("neighbor_allgatherv", "slots") - runs_before, world_size() > 1 ? calls : 0);
    MPI_Comm_free(&graph);
}

// Rank 0's receive is matched only if its collectives make progress, though they never wait for long.
TEST_F(Slots, ALoopOfCollectivesDoesNotStarveMessages) {
    SKIP_UNLESS_RANKS(2);
    const KeyedComm comm(at_once);
    int sent = 7, received = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (world_rank() == 0) MPI_Irecv(&received, 1, MPI_INT, 1, 0, comm, &request);
    MPI_Barrier(comm);
    if (world_rank() == 1) MPI_Issend(&sent, 1, MPI_INT, 0, 0, comm, &request);
    for (int done = 0; !done;) {
        if (world_rank() == 0) usleep(200);  // so that it finds each post there
        if (world_rank() == 1) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Bcast(&done, 1, MPI_INT, 1, comm);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, world_rank() == 0 ? sent : 0);
}

TEST_F(Slots, EachBarrierHoldsEveryRankForALateOne) {
    SKIP_UNLESS_RANKS(2);
    for (const std::string& name : slot_rows("barrier")) {
        const KeyedComm comm(with(at_once, "barrier", name));
        MPI_Barrier(comm);
        for (int late = 0; late < world_size(); ++late) {
            MPI_Request request = MPI_REQUEST_NULL;
            int done = 0;
            if (world_rank() != late) MPI_Ibarrier(comm, &request);
            for (int round = 0; round < 3; ++round) {
                if (world_rank() != late) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
                MPI_Barrier(MPI_COMM_WORLD);
            }
            EXPECT_FALSE(done) << name;
            if (world_rank() == late) MPI_Ibarrier(comm, &request);
            EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
        }
    }
}

TEST_F(Slots, AnElementLongerThanAPostGoesByMessages) {
    constexpr int words = 10'000;
    MPI_Datatype element;
    MPI_Type_contiguous(words, MPI_INT, &element);
    MPI_Type_commit(&element);
    std::vector<int> values(2 * words, 1);
    EXPECT_SUCCESS(MPI_Allreduce(MPI_IN_PLACE, values.data(), 2, element, MPI_SUM, KeyedComm(tight)));
    EXPECT_EQ(values, std::vector<int>(2 * words, world_size()));
    MPI_Type_free(&element);
}

// The early rank's shortcut and the late one's routine must agree on that.
TEST_F(Slots, AnElementOfNearlyAPostsLengthTakesTheSameWayOnEveryRank) {
    const KeyedComm comm(with(at_once, "reduce", "slots:segment=1M"));
    for (const int words : {10'000, 20'000, 30'000, 50'000}) {
        MPI_Datatype element;
        MPI_Type_contiguous(words, MPI_INT, &element);
        MPI_Type_commit(&element);
        const std::vector<int> ones(words, 1);
        std::vector<int> sums(words);
        MPI_Barrier(comm);
        if (world_rank() != 0) usleep(5000);
        EXPECT_SUCCESS(MPI_Reduce(ones.data(), sums.data(), 1, element, MPI_SUM, 0, comm));
        EXPECT_TRUE(sums == std::vector<int>(words, world_rank() == 0 ? world_size() : 0));
        MPI_Type_free(&element);
    }
}

TEST_F(Slots, APostThatIsTooLongIsAnErrorOnlyWhereItArrives) {
    SKIP_UNLESS_RANKS(2);
    const KeyedComm comm(at_once);
    int data[] = {world_rank(), world_rank()};
    const int code = MPI_Bcast(data, world_rank() == 1 ? 1 : 2, MPI_INT, 0, comm);
    EXPECT_EQ(error_class_of(code), world_rank() == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    EXPECT_THAT(data, testing::ElementsAre(0, world_rank() == 1 ? 1 : 0));
    check_collective("allreduce", {comm});
}

TEST_F(Slots, AnAllreduceReportsCountsThatDiffer) {
    SKIP_UNLESS_RANKS(2);
    for (const char* name : {"slots", "slots_central"}) {
        const KeyedComm comm(with(at_once, "allreduce", name));
        int data[] = {1, 1};
        const int code = MPI_Allreduce(MPI_IN_PLACE, data, world_rank() == 0 ? 2 : 1, MPI_INT, MPI_SUM, comm);
        EXPECT_EQ(error_class_of(code), world_rank() == 0 ? MPI_ERR_COUNT : MPI_ERR_TRUNCATE) << name;
        check_collective("allreduce", {comm});
    }
}

TEST_F(Slots, ACommunicatorTakesABoardAfterAFewCalls) {
    SKIP_UNLESS_RANKS(2);
    const KeyedComm comm;
    EXPECT_FALSE(has_board(comm));
    for (int call = 0; call < 3; ++call) MPI_Barrier(comm);
    EXPECT_TRUE(has_board(comm));
}

TEST_F(Slots, CommunicatorsPastTheArenaUseMessagesUntilABoardIsFree) {
    SKIP_UNLESS_RANKS(2);
    std::deque<KeyedComm> comms;
    for (int index = 0; index < 20; ++index) check_collective("allreduce", {comms.emplace_back(at_once)});
    EXPECT_TRUE(has_board(comms.front()));
    EXPECT_FALSE(has_board(comms.back()));
    comms.pop_front();
    MPI_Barrier(MPI_COMM_WORLD);
    for (int call = 0; call < 20; ++call) check_collective("allreduce", {comms.back()});
    EXPECT_TRUE(has_board(comms.back()));
}

int mapping_count() {
    std::ifstream maps("/proc/self/maps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) count += line.find("memfd:") != std::string::npos;
    return count;
}

// Each pool size needs a board of its own, so boards are replaced as well as reused.
TEST_F(Slots, FreedBoardsDoNotPileUp) {
    const int before = mapping_count();
    for (int cycle = 0; cycle < 300 && !HasFailure(); ++cycle) {
        const KeyedComm comm(with(at_once, "shm_pool", std::to_string(64 + cycle / 2 * 16) + "K"));
        check_collective("allgather", {.comm = comm, .length = cycle % 9});
    }
    EXPECT_LE(mapping_count(), before + 48);
}

}  // namespace
}  // namespace methane::test
