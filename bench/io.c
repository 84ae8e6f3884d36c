/* Times MPI-IO in the page cache. It is plain MPI, so any library can run it; bench/compare-io does.
 *
 *   mpiexec -n 2 io FILE [MiB [REPEATS [BLOCK_BYTES...]]]
 *
 * Each pattern fills a file of that size. Each repeat writes a new file, writes it again and reads it,
 * opening it anew each time. A line gives the least of the slowest rank's time from MPI_File_set_view to the
 * end of MPI_File_close, in milliseconds. Every word is checked, in the buffers and in the file. */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { write_new, write_again, read_back, phase_count };
static const char* const phase_names[] = {"write", "rewrite", "read"};

typedef struct {
    char name[40];
    MPI_Datatype filetype; /* of 64-bit words; its extent is the file's size */
    int is_collective;
} Pattern;

static int rank, ranks, repeats = 7;
static const char* path;

static void fail(const char* what) {
    fprintf(stderr, "io: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static uint64_t* allocate_words(size_t count) {
    uint64_t* words = calloc(count, sizeof *words);
    if (!words) fail("out of memory");
    return words;
}

static double time_phase(const Pattern* pattern, int phase, uint64_t* data, int count) {
    MPI_File file;
    const int mode = phase == read_back ? MPI_MODE_RDONLY : MPI_MODE_CREATE | MPI_MODE_WRONLY;
    MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    MPI_File_set_view(file, 0, MPI_UINT64_T, pattern->filetype, "native", MPI_INFO_NULL);
    if (phase == read_back) {
        (pattern->is_collective ? MPI_File_read_all : MPI_File_read)(file, data, count, MPI_UINT64_T,
                                                                     MPI_STATUS_IGNORE);
    } else {
        (pattern->is_collective ? MPI_File_write_all : MPI_File_write)(file, data, count, MPI_UINT64_T,
                                                                       MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static void check_and_remove_file(const uint64_t* expected, size_t words) {
    if (rank == 0) {
        FILE* file = fopen(path, "rb");
        uint64_t piece[4096];
        size_t done = 0, got = 0;
        while (file && (got = fread(piece, sizeof *piece, 4096, file)) > 0 && done + got <= words &&
               memcmp(piece, expected + done, got * sizeof *piece) == 0)
            done += got;
        if (!file || got > 0 || done != words) fail("the file has wrong contents");
        fclose(file);
        remove(path);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void measure(Pattern* pattern) {
    int bytes;
    MPI_Aint lower, extent;
    MPI_Type_commit(&pattern->filetype);
    MPI_Type_size(pattern->filetype, &bytes);
    MPI_Type_get_extent(pattern->filetype, &lower, &extent);
    const int count = bytes / 8;
    const size_t words = (size_t)extent / 8;

    uint64_t *whole = allocate_words(words), *own = allocate_words(count), *read = allocate_words(count);
    for (size_t word = 0; word < words; ++word) whole[word] = word + 1;
    MPI_Sendrecv(whole, 1, pattern->filetype, 0, 0, own, count, MPI_UINT64_T, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);

    double best[phase_count] = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    for (int repeat = 0; repeat < repeats; ++repeat) {
        memset(read, 0xff, bytes);
        for (int phase = 0; phase < phase_count; ++phase) {
            const double seconds = time_phase(pattern, phase, phase == read_back ? read : own, count);
            if (seconds < best[phase]) best[phase] = seconds;
        }
        if (memcmp(read, own, bytes) != 0) fail("a read gave wrong data");
        check_and_remove_file(whole, words);
    }
    for (int phase = 0; rank == 0 && phase < phase_count; ++phase)
        printf("%s %s\t%.2f\n", pattern->name, phase_names[phase], best[phase] * 1e3);
    free(whole);
    free(own);
    free(read);
    MPI_Type_free(&pattern->filetype);
}

/* The ranks' blocks take turns in the file. */
static Pattern interleaved(int blocks, int block_words) {
    Pattern pattern = {"contiguous", MPI_DATATYPE_NULL, 0};
    if (blocks > 1) snprintf(pattern.name, sizeof pattern.name, "strided %d B", block_words * 8);
    const int sizes[] = {blocks, ranks * block_words}, part[] = {blocks, block_words};
    const int starts[] = {0, rank * block_words};
    MPI_Type_create_subarray(2, sizes, part, starts, MPI_ORDER_C, MPI_UINT64_T, &pattern.filetype);
    return pattern;
}

/* A cube, of which the fastest dimension is cut first. */
static Pattern cube(long words) {
    Pattern pattern = {"subarray", MPI_DATATYPE_NULL, 1};
    int side = ranks, grid[3] = {0, 0, 0}, sizes[3], part[3], starts[3];
    while ((long)(side + ranks) * (side + ranks) * (side + ranks) <= words) side += ranks;
    MPI_Dims_create(ranks, 3, grid);
    for (int axis = 2, rest = rank; axis >= 0; --axis) {
        const int cuts = grid[2 - axis];
        sizes[axis] = side;
        part[axis] = side / cuts;
        starts[axis] = rest % cuts * part[axis];
        rest /= cuts;
    }
    MPI_Type_create_subarray(3, sizes, part, starts, MPI_ORDER_C, MPI_UINT64_T, &pattern.filetype);
    return pattern;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    const long mebibytes = argc > 2 ? atol(argv[2]) : 64;
    if (argc > 3) repeats = atoi(argv[3]);
    if (argc < 2 || mebibytes < 1 || mebibytes > 2047 || repeats < 1 || repeats > 1000)
        fail("usage: io FILE [MiB, 1 to 2047 [REPEATS, 1 to 1000 [BLOCK_BYTES...]]]");
    path = argv[1];
    if (rank == 0 && fopen(path, "rb")) fail("the file exists; name a new one");

    const long words = mebibytes << 17;
    const int own_words = (int)(words / ranks);
    Pattern pattern = interleaved(1, own_words);
    measure(&pattern);
    const char* const usual_blocks[] = {"64", "1024"};
    for (int index = 0; index < (argc > 4 ? argc - 4 : 2); ++index) {
        const int block_words = atoi(argc > 4 ? argv[4 + index] : usual_blocks[index]) / 8;
        if (block_words < 1 || block_words > own_words / 2) fail("a block must fit twice in a rank's share");
        pattern = interleaved(own_words / block_words, block_words);
        measure(&pattern);
    }
    pattern = cube(words);
    measure(&pattern);
    MPI_Finalize();
    return 0;
}
