// Heat spreads through a square plate whose top edge is held at 100 degrees and whose other edges are at 0.
// Each rank owns a block of the plate. The answer is the same, to the last digit, for any number of ranks.
//
// mpicc -O2 heat.c -o heat && mpiexec -n 4 ./heat [CELLS-PER-SIDE]
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const double hot_edge = 100, settled_change = 0.01;
enum { default_side = 128, longest_side = 16384 };

// A rank's cells are rows 1 to `rows` and columns 1 to `columns`. The halo around them holds copies of the
// neighbours' cells, or the plate's edge.
typedef struct {
    MPI_Comm grid;
    int up, down, left, right;  // MPI_PROC_NULL at an edge
    int rows, columns;
    MPI_Datatype column;
    double *now, *next;
} Block;

static size_t at(const Block* block, int row, int column) {
    return (size_t)row * (block->columns + 2) + column;
}

static int share(int cells, int parts, int part) { return cells / parts + (part < cells % parts); }

static Block make_block(int side, const int shape[2]) {
    Block block;
    const int periodic[2] = {0, 0};
    int rank, place[2];
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, periodic, 0, &block.grid);
    MPI_Comm_rank(block.grid, &rank);
    MPI_Cart_coords(block.grid, rank, 2, place);
    MPI_Cart_shift(block.grid, 0, 1, &block.up, &block.down);
    MPI_Cart_shift(block.grid, 1, 1, &block.left, &block.right);
    block.rows = share(side, shape[0], place[0]);
    block.columns = share(side, shape[1], place[1]);
    MPI_Type_vector(block.rows, 1, block.columns + 2, MPI_DOUBLE, &block.column);
    MPI_Type_commit(&block.column);

    block.now = calloc(at(&block, block.rows + 2, 0), sizeof(double));
    block.next = calloc(at(&block, block.rows + 2, 0), sizeof(double));
    if (!block.now || !block.next) {
        perror("heat");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (block.up == MPI_PROC_NULL)
        for (int column = 1; column <= block.columns; ++column)
            block.now[column] = block.next[column] = hot_edge;
    return block;
}

static void free_block(Block* block) {
    free(block->now);
    free(block->next);
    MPI_Type_free(&block->column);
    MPI_Comm_free(&block->grid);
}

static void exchange_halo(const Block* block) {
    const int rows = block->rows, columns = block->columns;
    const struct {
        int neighbour, count;
        MPI_Datatype type;
        size_t border, halo;
    } sides[4] = {
        {block->up, columns, MPI_DOUBLE, at(block, 1, 1), at(block, 0, 1)},
        {block->down, columns, MPI_DOUBLE, at(block, rows, 1), at(block, rows + 1, 1)},
        {block->left, 1, block->column, at(block, 1, 1), at(block, 1, 0)},
        {block->right, 1, block->column, at(block, 1, columns), at(block, 1, columns + 1)},
    };
    MPI_Request requests[8];
    MPI_Status statuses[8];
    for (int side = 0; side < 4; ++side) {
        MPI_Irecv(block->now + sides[side].halo, sides[side].count, sides[side].type, sides[side].neighbour,
                  0, block->grid, &requests[side]);
        MPI_Isend(block->now + sides[side].border, sides[side].count, sides[side].type, sides[side].neighbour,
                  0, block->grid, &requests[4 + side]);
    }
    MPI_Waitall(8, requests, statuses);
}

// One Jacobi step. Returns the largest change on the whole plate; temperatures only ever rise.
static double step(Block* block) {
    exchange_halo(block);
    double* const now = block->now;
    const size_t stride = at(block, 1, 0);
    double largest = 0;
    for (int row = 1; row <= block->rows; ++row) {
        for (size_t cell = at(block, row, 1); cell <= at(block, row, block->columns); ++cell) {
            block->next[cell] = (now[cell - stride] + now[cell + stride] + now[cell - 1] + now[cell + 1]) / 4;
            if (block->next[cell] - now[cell] > largest) largest = block->next[cell] - now[cell];
        }
    }
    block->now = block->next;
    block->next = now;
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, block->grid);
    return largest;
}

// A sum of doubles would depend on how the cells are grouped. A sum of whole microdegrees does not.
static double mean_temperature(const Block* block, int side) {
    int64_t microdegrees = 0;
    for (int row = 1; row <= block->rows; ++row)
        for (int column = 1; column <= block->columns; ++column)
            microdegrees += (int64_t)(block->now[at(block, row, column)] * 1e6);
    MPI_Allreduce(MPI_IN_PLACE, &microdegrees, 1, MPI_INT64_T, MPI_SUM, block->grid);
    return (double)microdegrees / 1e6 / side / side;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, size, shape[2] = {0, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, shape);

    char* rest = NULL;
    const long side = argc > 1 ? strtol(argv[1], &rest, 10) : default_side;
    if ((rest && *rest) || side < shape[0] || side > longest_side) {
        if (rank == 0)
            fprintf(stderr, "heat: on %d ranks, a side has %d to %d cells\n", size, shape[0], longest_side);
        MPI_Finalize();
        return 1;
    }

    Block block = make_block((int)side, shape);
    int steps = 1;
    while (step(&block) > settled_change) ++steps;
    const double mean = mean_temperature(&block, (int)side);
    if (rank == 0) printf("%ld x %ld cells, %d steps: mean temperature %.9f\n", side, side, steps, mean);
    free_block(&block);
    MPI_Finalize();
    return 0;
}
