#include <algorithm>

#include "ranks.hpp"

namespace methane::test {
namespace {

using Numbers = std::vector<int>;

Numbers dims_for(int processes, Numbers dims) {
    EXPECT_SUCCESS(MPI_Dims_create(processes, static_cast<int>(dims.size()), dims.data()));
    return dims;
}

int topology_of(MPI_Comm comm) {
    int kind = -1;
    EXPECT_SUCCESS(MPI_Topo_test(comm, &kind));
    return kind;
}

// The least difference between the first and the last of `count` more falling factors.
int least_spread(int rest, int count, int first, int previous) {
    if (count == 0) return rest == 1 ? first - previous : INT32_MAX;
    int least = INT32_MAX;
    for (int factor = 1; factor <= previous; ++factor) {
        if (rest % factor == 0)
            least = std::min(least, least_spread(rest / factor, count - 1, std::max(first, factor), factor));
    }
    return least;
}

TEST(Dims, AreAsCloseAsCanBe) {
    for (int processes = 1 + world_rank(); processes < 1500; processes += world_size()) {
        for (int count = 1; count <= 5; ++count) {
            const Numbers dims = dims_for(processes, Numbers(count));
            ASSERT_EQ(std::accumulate(dims.begin(), dims.end(), 1, std::multiplies()), processes);
            ASSERT_TRUE(std::is_sorted(dims.rbegin(), dims.rend()));
            ASSERT_EQ(dims.front() - dims.back(), least_spread(processes, count, 0, processes)) << processes;
        }
    }
    EXPECT_EQ(dims_for(360, Numbers(3)), (Numbers{10, 6, 6}));  // 9, 8, 5 is as close
    EXPECT_EQ(dims_for(98784, Numbers(5)), (Numbers{14, 14, 9, 8, 7}));
    EXPECT_EQ(dims_for(24, {0, 4, 0}), (Numbers{3, 4, 2}));
    EXPECT_EQ(dims_for(INT32_MAX, {0, 0}), (Numbers{INT32_MAX, 1}));
    EXPECT_EQ(dims_for(1 << 30, Numbers(10)), Numbers(10, 8));
    EXPECT_EQ(dims_for(1, {}), Numbers{});
}

TEST(Cartesian, GridOfTwoColumns) {
    SKIP_UNLESS_RANKS(2);
    const int rows = world_size() / 2, rank = world_rank(), dims[] = {rows, 2}, periods[] = {1, 0};
    MPI_Comm grid = MPI_COMM_NULL, copy = MPI_COMM_NULL, part = MPI_COMM_NULL;
    ASSERT_SUCCESS(MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &grid));
    ASSERT_EQ(grid == MPI_COMM_NULL, rank >= 2 * rows);
    if (grid == MPI_COMM_NULL) return;
    MPI_Comm_dup(grid, &copy);
    MPI_Comm_free(&grid);
    EXPECT_EQ(topology_of(copy), MPI_CART);

    Numbers extents(2), periodic(2), place(2);
    ASSERT_SUCCESS(MPI_Cart_get(copy, 2, extents.data(), periodic.data(), place.data()));
    EXPECT_EQ(extents, (Numbers{rows, 2}));
    EXPECT_EQ(periodic, (Numbers{1, 0}));
    EXPECT_EQ(place, (Numbers{rank / 2, rank % 2}));

    int from = -1, to = -1;
    MPI_Cart_shift(copy, 0, 1 - 5 * rows, &from, &to);
    EXPECT_EQ((Numbers{from, to}), (Numbers{(rank + 2 * rows - 2) % (2 * rows), (rank + 2) % (2 * rows)}));
    MPI_Cart_shift(copy, 1, 1, &from, &to);
    EXPECT_EQ((Numbers{from, to}),
              (rank % 2 ? Numbers{rank - 1, MPI_PROC_NULL} : Numbers{MPI_PROC_NULL, rank + 1}));
    const int wrapped[] = {-1, 1}, outside[] = {0, 2}, keep_row[] = {0, 1}, keep_none[] = {0, 0};
    MPI_Cart_rank(copy, wrapped, &to);
    EXPECT_EQ(to, 2 * rows - 1);
    EXPECT_ERROR(MPI_Cart_rank(copy, outside, &to), MPI_ERR_ARG, "coordinate 2");

    ASSERT_SUCCESS(MPI_Cart_sub(copy, keep_row, &part));
    expect_and_free(part, {rank / 2 * 2, rank / 2 * 2 + 1});
    ASSERT_SUCCESS(MPI_Cart_sub(copy, keep_none, &part));
    MPI_Cartdim_get(part, &to);
    EXPECT_EQ(to, 0);
    expect_and_free(part, {rank});
    expect_and_free(copy, first_ranks(2 * rows));
}

TEST(Graph, RingIsKnownEverywhere) {
    const int size = world_size();
    Numbers ends, edges;
    for (int node = 0; node < size; ++node) {
        edges.insert(edges.end(), {(node + size - 1) % size, (node + 1) % size});
        ends.push_back(2 * node + 2);
    }
    MPI_Comm graph = MPI_COMM_NULL;
    ASSERT_SUCCESS(MPI_Graph_create(MPI_COMM_WORLD, size, ends.data(), edges.data(), 0, &graph));
    EXPECT_EQ(topology_of(graph), MPI_GRAPH);
    Numbers got_ends(size), got_edges(2 * size), neighbors(2);
    MPI_Graph_get(graph, size, 2 * size, got_ends.data(), got_edges.data());
    EXPECT_EQ(got_ends, ends);
    EXPECT_EQ(got_edges, edges);
    MPI_Graph_neighbors(graph, world_rank(), 2, neighbors.data());
    EXPECT_EQ(neighbors, (Numbers{left_rank(), right_rank()}));
    expect_and_free(graph, first_ranks(size));
}

// The edge from each rank to its right weighs 10 more than that rank.
void expect_weighted_ring(MPI_Comm graph) {
    int in = -1, out = -1, weighted = -1;
    ASSERT_SUCCESS(MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted));
    EXPECT_EQ((Numbers{in, out, weighted}), (Numbers{1, 1, 1}));
    Numbers found(4);
    ASSERT_SUCCESS(MPI_Dist_graph_neighbors(graph, 1, &found[0], &found[1], 1, &found[2], &found[3]));
    EXPECT_EQ(found, (Numbers{left_rank(), 10 + left_rank(), right_rank(), 10 + world_rank()}));
    expect_and_free(graph, first_ranks(world_size()));
}

TEST(DistributedGraph, BothConstructorsAgree) {
    const int left = left_rank(), right = right_rank(), in_weight = 10 + left, out_weight = 10 + world_rank();
    MPI_Comm graph = MPI_COMM_NULL;
    ASSERT_SUCCESS(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, &in_weight, 1, &right,
                                                  &out_weight, MPI_INFO_NULL, 0, &graph));
    expect_weighted_ring(graph);
    // Each rank names an edge that is not its own.
    const int degree = 1, beyond = (right + 1) % world_size(), weight = 10 + right;
    ASSERT_SUCCESS(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &right, &degree, &beyond, &weight, MPI_INFO_NULL,
                                         0, &graph));
    expect_weighted_ring(graph);
}

TEST(Topologies, BadArgumentsAreRefused) {
    MPI_Comm comm = MPI_COMM_NULL;
    int dims[] = {5, 0}, answer = 0;
    const int too_many = world_size() + 1, zero = 0, one = 1;
    EXPECT_EQ(topology_of(MPI_COMM_WORLD), MPI_UNDEFINED);
    EXPECT_ERROR(MPI_Dims_create(12, 2, dims), MPI_ERR_DIMS, "12");
    EXPECT_ERROR(MPI_Cart_create(MPI_COMM_WORLD, 1, &too_many, &zero, 0, &comm), MPI_ERR_ARG);
    EXPECT_ERROR(MPI_Cart_create(MPI_COMM_WORLD, 1, &zero, &zero, 0, &comm), MPI_ERR_DIMS);
    EXPECT_ERROR(MPI_Cartdim_get(MPI_COMM_WORLD, &answer), MPI_ERR_TOPOLOGY, "no Cartesian topology");
    EXPECT_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 1, &one, &one, 0, &comm), MPI_ERR_ARG, "node 1");
    EXPECT_ERROR(
        MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &zero, &one, &too_many, &one, MPI_INFO_NULL, 0, &comm),
        MPI_ERR_RANK, "destination");
}

}  // namespace
}  // namespace methane::test
