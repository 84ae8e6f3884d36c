/* Times MPI_Pack and MPI_Unpack on common shapes. It is plain MPI, so it runs on any library. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 16 << 20, BATCHES = 9 };

static char *memory, *packed;

static int ascending(const void* a, const void* b) {
    const double first = *(const double*)a, second = *(const double*)b;
    return (first > second) - (first < second);
}

static double median_nanoseconds(MPI_Datatype type, int count, int size, int unpacks) {
    const int calls = 1 + (2 << 20) / size;
    double took[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = MPI_Wtime();
        for (int call = 0; call < calls; call++) {
            int position = 0;
            if (unpacks) {
                MPI_Unpack(packed, size, &position, memory, count, type, MPI_COMM_SELF);
            } else {
                MPI_Pack(memory, count, type, packed, size, &position, MPI_COMM_SELF);
            }
        }
        took[batch] = (MPI_Wtime() - start) * 1e9 / calls;
    }
    qsort(took, BATCHES, sizeof *took, ascending);
    return took[BATCHES / 2];
}

static void row(const char* name, int count, MPI_Datatype type) {
    int size = 0;
    MPI_Type_commit(&type);
    MPI_Pack_size(count, type, MPI_COMM_SELF, &size);
    const double packing = median_nanoseconds(type, count, size, 0);
    printf("%-30s %8d %10.0f %10.0f\n", name, size, packing, median_nanoseconds(type, count, size, 1));
    MPI_Type_free(&type);
}

static MPI_Datatype vector(int count, int length, int stride, MPI_Datatype element) {
    MPI_Datatype type;
    MPI_Type_vector(count, length, stride, element, &type);
    return type;
}

/* Two planes of a cube, across the given axis. */
static MPI_Datatype face(int axis) {
    int sizes[] = {100, 100, 100}, subsizes[] = {98, 98, 98}, starts[] = {1, 1, 1};
    MPI_Datatype type;
    subsizes[axis] = 2;
    MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    return type;
}

/* Blocks of `shortest` to `longest` elements, at uneven distances. */
static MPI_Datatype picks(int shortest, int longest, MPI_Datatype element) {
    enum { COUNT = 8000 };
    static int lengths[COUNT], starts[COUNT];
    unsigned noise = 1;
    for (int i = 0; i < COUNT; i++) {
        noise = noise * 1664525 + 1013904223;
        lengths[i] = shortest + (int)(noise >> 8) % (longest - shortest + 1);
        starts[i] = longest * (5 * i + (int)(noise >> 20) % 5);
    }
    MPI_Datatype type;
    MPI_Type_indexed(COUNT, lengths, starts, element, &type);
    return type;
}

static MPI_Datatype record(int first_length, MPI_Aint second, MPI_Aint third, MPI_Datatype middle) {
    int lengths[] = {first_length, 1, 2};
    MPI_Aint offsets[] = {0, second, third};
    MPI_Datatype members[] = {MPI_DOUBLE, middle, MPI_DOUBLE}, type;
    MPI_Type_create_struct(3, lengths, offsets, members, &type);
    return type;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    memory = malloc(ROOM);
    packed = malloc(ROOM);
    if (!memory || !packed) MPI_Abort(MPI_COMM_WORLD, 1);
    memset(memory, 1, ROOM);
    printf("%-30s %8s %10s %10s\n", "shape", "bytes", "pack ns", "unpack ns");
    row("4 doubles, stride 2", 1, vector(4, 1, 2, MPI_DOUBLE));
    row("column of doubles", 1, vector(128, 1, 130, MPI_DOUBLE));
    row("every other double", 1, vector(65536, 1, 2, MPI_DOUBLE));
    row("every other double, in cache", 1, vector(1024, 1, 2, MPI_DOUBLE));
    row("every third float", 1, vector(32768, 1, 3, MPI_FLOAT));
    row("3 ints of 4", 1, vector(16384, 3, 4, MPI_INT));
    row("every other byte", 1, vector(65536, 1, 2, MPI_BYTE));
    row("3 bytes of 4", 1, vector(32768, 3, 4, MPI_BYTE));
    row("5 doubles of 16", 1, vector(2048, 5, 16, MPI_DOUBLE));
    row("25 doubles of 40", 1, vector(1024, 25, 40, MPI_DOUBLE));
    row("cube face, long rows", 1, face(1));
    row("cube face, short rows", 1, face(2));
    row("picked floats", 1, picks(1, 1, MPI_FLOAT));
    row("picked triples of doubles", 1, picks(3, 3, MPI_DOUBLE));
    row("picked 1 to 8 ints", 1, picks(1, 8, MPI_INT));
    row("records of 72 bytes", 4000, record(3, 32, 56, MPI_INT64_T));
    row("records of 32 bytes", 4000, record(1, 8, 16, MPI_INT));
    row("records with a char", 4000, record(2, 16, 24, MPI_CHAR));
    free(packed);
    free(memory);
    MPI_Finalize();
    return 0;
}
