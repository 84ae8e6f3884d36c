// What the collectives promise apart from their values, which algorithms_test.cpp checks.
#include <mpix_coll.h>

#include <numeric>

#include "collective_cases.hpp"

extern "C" const MPIX_Coll_module mpix_coll_module;  // examples/collective_plugin.c

namespace methane::test {

// It is called just before MPI_Init.
int required_thread_level() {
    MPIX_Coll_register(&mpix_coll_module);
    return MPI_THREAD_SINGLE;
}

namespace {

using testing::ElementsAre;

int sum_of_ranks() { return world_size() * (world_size() - 1) / 2; }

TEST(Barrier, NoRankLeavesBeforeTheLastHasCome) {
    SKIP_UNLESS_RANKS(2);
    const int late = world_size() - 1;
    HintedComm comm;
    for (const std::string& name : algorithm_names("barrier")) {
        ASSERT_SUCCESS(comm.set("methane_coll_barrier", name));
        MPI_Request request = MPI_REQUEST_NULL;
        int done = 0;
        if (world_rank() != late) MPI_Ibarrier(comm, &request);
        for (int round = 0; round < 5; ++round) {
            MPI_Barrier(MPI_COMM_WORLD);
            if (world_rank() != late) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            EXPECT_FALSE(done) << name;
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (world_rank() == late) MPI_Ibarrier(comm, &request);
        EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
}

TEST(Nonblocking, ManyOverlapWithEachOtherAndWithBlockingCalls) {
    constexpr int calls = 200;
    std::vector<int> values(calls);
    std::vector<MPI_Request> requests(calls);
    for (int call = 0; call < calls; ++call) {
        values[call] = world_rank() + call;
        if (call % 3 == 0) {
            MPI_Ibcast(&values[call], 1, MPI_INT, call % world_size(), MPI_COMM_WORLD, &requests[call]);
        } else {
            MPI_Iallreduce(MPI_IN_PLACE, &values[call], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[call]);
        }
        if (call % 50 == 49) check_collective("allreduce", {});
    }
    for (int call = calls - 1; call >= 0; --call) {
        EXPECT_SUCCESS(MPI_Wait(&requests[call], MPI_STATUS_IGNORE));
        EXPECT_EQ(values[call],
                  call % 3 == 0 ? call % world_size() + call : sum_of_ranks() + call * world_size());
    }
}

TEST(Persistent, RanksMayStartThemInDifferentOrders) {
    constexpr int calls = 5;
    int inputs[calls], results[calls];
    MPI_Request requests[calls];
    for (int call = 0; call < calls; ++call)
        MPI_Allreduce_init(&inputs[call], &results[call], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                           &requests[call]);
    for (int round = 0; round < 4; ++round) {
        std::iota(inputs, inputs + calls, world_rank() + round);
        for (int turn = 0; turn < calls; ++turn)
            MPI_Start(&requests[(turn + world_rank() * (round + 1)) % calls]);
        EXPECT_SUCCESS(MPI_Waitall(calls, requests, MPI_STATUSES_IGNORE));
        for (int call = 0; call < calls; ++call)
            EXPECT_EQ(results[call], sum_of_ranks() + (round + call) * world_size());
    }
    for (MPI_Request& request : requests) MPI_Request_free(&request);
}

// Sent members lie in the middle, and an assignment that left the scratch memory would hit its neighbour.
TEST(UserOps, MayAssignStructsOfWhichTheDatatypeNamesAPart) {
    struct Record {
        std::array<char, 200> before;
        int value;
        std::array<char, 200> after;
    };
    MPI_Datatype member, type;
    const MPI_Aint place = offsetof(Record, value);
    MPI_Type_create_hindexed_block(1, 1, &place, MPI_INT, &member);
    MPI_Type_create_resized(member, 0, sizeof(Record), &type);
    MPI_Type_commit(&type);
    MPI_Op least;
    MPI_Op_create(
        [](void* in, void* inout, int* count, MPI_Datatype*) {
            for (int index = 0; index < *count; ++index) {
                const Record& theirs = static_cast<Record*>(in)[index];
                Record& ours = static_cast<Record*>(inout)[index];
                if (theirs.value < ours.value) ours = theirs;
            }
        },
        1, &least);
    const Record own{{}, world_rank() + 7, {}};
    for (int round = 0; round < 20; ++round) {
        Record result{};
        EXPECT_SUCCESS(MPI_Exscan(&own, &result, 1, type, least, MPI_COMM_WORLD));
        EXPECT_EQ(result.value, world_rank() == 0 ? 0 : 7);
        EXPECT_SUCCESS(MPI_Allreduce(&own, &result, 1, type, least, MPI_COMM_WORLD));
        EXPECT_EQ(result.value, 7);
    }
    MPI_Op_free(&least);
    MPI_Type_free(&type);
    MPI_Type_free(&member);
}

TEST(Persistent, OutlivesItsCommunicatorTypeOpAndCounts) {
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Op_create(
        [](void* in, void* inout, int* count, MPI_Datatype*) {
            for (int index = 0; index < *count; ++index)
                static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
        },
        1, &op);
    const std::vector<int> input(world_size(), world_rank());
    std::vector<MPI_Count> counts(world_size(), 1);
    int result = -1;
    MPI_Request request;
    ASSERT_SUCCESS(MPI_Reduce_scatter_init_c(input.data(), &result, counts.data(), type, op, comm,
                                             MPI_INFO_NULL, &request));
    counts.assign(world_size(), -1);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
    MPI_Start(&request);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_EQ(result, sum_of_ranks());
    MPI_Request_free(&request);
}

TEST(Persistent, TheRootOfAnInterCommunicatorsReduceKeepsItsType) {
    SKIP_UNLESS_RANKS(2);
    if (world_rank() >= 2) return;
    const bool is_root = world_rank() == 0;
    MPI_Comm inter;
    ASSERT_SUCCESS(MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - world_rank(), 0, &inter));
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, &op);
    int input[] = {1, 2, 3, 4}, result[4] = {};
    MPI_Request request;
    ASSERT_SUCCESS(
        MPI_Reduce_init(input, result, 1, type, op, is_root ? MPI_ROOT : 0, inter, MPI_INFO_NULL, &request));
    MPI_Type_free(&type);
    MPI_Type_vector(2, 1, 3, MPI_INT, &type);  // it would take the memory of a type that is gone
    MPI_Type_commit(&type);
    MPI_Start(&request);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (is_root) {
        EXPECT_THAT(result, ElementsAre(1, 0, 3, 0));
    }
    MPI_Request_free(&request);
    MPI_Type_free(&type);
    MPI_Op_free(&op);
    MPI_Comm_free(&inter);
}

TEST(Neighbors, CartesianBlocksArriveFromTheOppositeSide) {
    const int sizes[] = {world_size(), 1, 1}, periodic[] = {1, 1, 0};
    MPI_Comm grid;
    ASSERT_SUCCESS(MPI_Cart_create(MPI_COMM_WORLD, 3, sizes, periodic, 0, &grid));
    const int me = 10 * world_rank(), left = 10 * left_rank(), right = 10 * right_rank();
    std::vector<int> send(6), receive(6, -1);
    std::iota(send.begin(), send.end(), me);
    EXPECT_SUCCESS(MPI_Neighbor_alltoall(send.data(), 1, MPI_INT, receive.data(), 1, MPI_INT, grid));
    EXPECT_THAT(receive, ElementsAre(left + 1, right, me + 3, me + 2, -1, -1));

    MPI_Request request;
    EXPECT_SUCCESS(MPI_Ineighbor_allgather(&me, 1, MPI_INT, receive.data(), 1, MPI_INT, grid, &request));
    MPI_Comm_free(&grid);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_THAT(receive, ElementsAre(left, right, me, me, -1, -1));
}

TEST(Neighbors, RepeatedEdgesKeepTheirOrderInTheVAndWForms) {
    const int sources[] = {left_rank(), left_rank()}, destinations[] = {right_rank(), right_rank()};
    MPI_Comm graph;
    ASSERT_SUCCESS(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, sources, MPI_UNWEIGHTED, 2, destinations,
                                                  MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph));
    const int me = 10 * world_rank(), left = 10 * left_rank();
    const int send[] = {me, me + 1, me + 2}, counts[] = {1, 2}, from[] = {0, 1}, to[] = {3, 0},
              ones[] = {1, 1};
    std::vector<int> receive(4, -1);
    EXPECT_SUCCESS(
        MPI_Neighbor_alltoallv(send, counts, from, MPI_INT, receive.data(), counts, to, MPI_INT, graph));
    EXPECT_THAT(receive, ElementsAre(left + 1, left + 2, -1, left));
    EXPECT_SUCCESS(MPI_Neighbor_allgatherv(send, 1, MPI_INT, receive.data(), ones, to, MPI_INT, graph));
    EXPECT_THAT(receive, ElementsAre(left, left + 2, -1, left));

    const MPI_Aint from_bytes[] = {8, 0}, to_bytes[] = {0, 4};
    const MPI_Datatype types[] = {MPI_INT, MPI_2INT};
    MPI_Request request;
    EXPECT_SUCCESS(MPI_Neighbor_alltoallw_init(send, ones, from_bytes, types, receive.data(), ones, to_bytes,
                                               types, graph, MPI_INFO_NULL, &request));
    MPI_Start(&request);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_THAT(receive, ElementsAre(left + 2, left, left + 1, left));
    MPI_Request_free(&request);
    MPI_Comm_free(&graph);
}

TEST(Arguments, BadOnesAreNamed) {
    const MPI_Comm world = MPI_COMM_WORLD;
    std::vector<int> a(world_size()), b(world_size()), counts(world_size(), 0);
    counts.back() = -2;
    EXPECT_ERROR(MPI_Bcast(a.data(), 1, MPI_INT, world_size(), world), MPI_ERR_ROOT, "is not in");
    EXPECT_ERROR(MPI_Bcast(a.data(), 1, MPI_INT, MPI_ROOT, world), MPI_ERR_ROOT, "MPI_ROOT");
    EXPECT_ERROR(MPI_Bcast(a.data(), 1, MPI_DATATYPE_NULL, 0, world), MPI_ERR_TYPE, "datatype");
    EXPECT_ERROR(MPI_Allgather(a.data(), 1, MPI_INT, b.data(), -1, MPI_INT, world), MPI_ERR_COUNT, "-1");
    EXPECT_ERROR(MPI_Allgather(a.data(), 1, MPI_INT, b.data(), 1, MPI_SHORT, world), MPI_ERR_TRUNCATE,
                 "4 bytes");
    EXPECT_ERROR(MPI_Allgatherv(a.data(), 0, MPI_INT, b.data(), counts.data(), a.data(), MPI_INT, world),
                 MPI_ERR_COUNT, "is -2");
    EXPECT_ERROR(MPI_Reduce_scatter(a.data(), b.data(), nullptr, MPI_INT, MPI_SUM, world), MPI_ERR_ARG,
                 "recvcounts");
    EXPECT_ERROR(MPI_Allreduce(a.data(), a.data(), 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER,
                 "MPI_IN_PLACE");
    EXPECT_ERROR(MPI_Alltoall(a.data(), 1, MPI_INT, a.data(), 1, MPI_INT, world), MPI_ERR_BUFFER,
                 "same memory");
    EXPECT_ERROR(MPI_Allreduce(a.data(), MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER);
    EXPECT_ERROR(MPI_Allreduce(a.data(), b.data(), 1, MPI_FLOAT, MPI_BXOR, world), MPI_ERR_OP);
    EXPECT_ERROR(MPI_Reduce(a.data(), b.data(), 1, MPI_INT, MPI_OP_NULL, 0, world), MPI_ERR_OP);
    EXPECT_ERROR(MPI_Neighbor_allgather(a.data(), 1, MPI_INT, b.data(), 1, MPI_INT, world), MPI_ERR_TOPOLOGY);
}

TEST(Arguments, ATruncatedMessageIsAnErrorOnlyWhereItArrives) {
    SKIP_UNLESS_RANKS(2);
    const HintedComm comm({{"methane_coll_bcast", "linear"}});
    for (const bool blocking : {true, false}) {
        int data[] = {world_rank(), world_rank()};
        const int count = world_rank() == 1 ? 1 : 2;
        MPI_Request request = MPI_REQUEST_NULL;
        if (!blocking) MPI_Ibcast(data, count, MPI_INT, 0, comm, &request);
        const int code =
            blocking ? MPI_Bcast(data, count, MPI_INT, 0, comm) : MPI_Wait(&request, MPI_STATUS_IGNORE);
        EXPECT_EQ(error_class_of(code), world_rank() == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        EXPECT_EQ(data[1], world_rank() == 1 ? 1 : 0);
    }
}

TEST(Hints, AnAlgorithmThatDoesNotApplyFallsBack) {
    const HintedComm comm({{"methane_coll_allreduce", "Ring:segment=1K"}});
    check_collective("allreduce", {.comm = comm});
    EXPECT_EQ(comm.last_algorithm(), "ring:segment=1K");
    check_collective("allreduce", {.comm = comm, .awkward = true});
    EXPECT_THAT(comm.last_algorithm(), testing::Not(testing::StartsWith("ring")));
}

TEST(Hints, AnUnknownNameListsTheValidOnesAndChangesNothing) {
    HintedComm comm({{"methane_coll_bcast", "chain"}});
    EXPECT_ERROR(comm.set("methane_coll_bcast", "fastest"), MPI_ERR_INFO_VALUE, "binomial, linear");
    check_collective("bcast", {.comm = comm});
    EXPECT_EQ(comm.last_algorithm(), "chain");
}

TEST(Hints, NameTheAlgorithmOfEachStage) {
    const HintedComm comm({{"methane_coll_allreduce", "reduce_bcast(chain,kary_tree:radix=3)"}});
    const MPI_Count chains = runs_of("reduce", "chain"), trees = runs_of("bcast", "kary_tree");
    check_collective("allreduce", {.comm = comm});
    EXPECT_EQ(runs_of("reduce", "chain"), chains + 1);
    EXPECT_EQ(runs_of("bcast", "kary_tree"), trees + 1);
}

TEST(Hints, GlueThatNamesEachOtherDoesNotLoop) {
    const HintedComm comm(
        {{"methane_coll_allreduce", "reduce_bcast"}, {"methane_coll_reduce", "via_allreduce"}});
    check_collective("reduce", {.comm = comm});
    EXPECT_EQ(comm.last_algorithm(), "via_allreduce");
}

TEST(Hints, APersistentCallTakesItsOwn) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "methane_coll_barrier", "double_ring");
    MPI_Request request;
    ASSERT_SUCCESS(MPI_Barrier_init(MPI_COMM_WORLD, info, &request));
    MPI_Info_free(&info);
    const MPI_Count before = runs_of("barrier", "double_ring");
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQ(runs_of("barrier", "double_ring"), before + 1);
    MPI_Request_free(&request);
}

// Sums of these depend on how they are grouped. Without associativity, the job's placement must give the
// same bits as the flat algorithm.
TEST(Hints, WithoutAssociativityPlacementDoesNotChangeASum) {
    const HintedComm strict({{"methane_coll_associative", "off"}}),
        flat({{"methane_coll_allreduce", "recursive_doubling"}});
    std::vector<double> input(64), got(64), expected(64);
    for (int index = 0; index < 64; ++index) input[index] = 1.0 / (3 + 7 * world_rank() + index);
    MPI_Allreduce(input.data(), got.data(), 64, MPI_DOUBLE, MPI_SUM, strict);
    MPI_Allreduce(input.data(), expected.data(), 64, MPI_DOUBLE, MPI_SUM, flat);
    EXPECT_EQ(got, expected);
}

TEST(Plugin, RunsInEveryFormWhenItIsNamed) {
    check_collective("allreduce", {});
    EXPECT_EQ(runs_of("allreduce", "there_and_back"), 0);
    const HintedComm comm({{"methane_coll_allreduce", "there_and_back"}});
    check_collective("allreduce", {.comm = comm, .in_place = true});
    check_collective("allreduce", {.comm = comm, .form = Form::nonblocking, .awkward = true});
    check_collective("allreduce", {.comm = comm, .form = Form::persistent, .length = 9000});
    EXPECT_EQ(runs_of("allreduce", "there_and_back"), 4);
}

TEST(Plugin, CannotBeAddedOnceMpiRuns) {
    EXPECT_ERROR(MPIX_Coll_register(&mpix_coll_module), MPI_ERR_OTHER, "before MPI starts");
}

}  // namespace
}  // namespace methane::test
