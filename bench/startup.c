// What starting costs a rank, as the mean over the job: processor time, which stays meaningful when ranks
// outnumber cores, and memory after a barrier and a message to each neighbour.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double processor_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static double kibibytes(const char* label) {
    FILE* file = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    double amount = 0;
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) amount = strtod(line + strlen(label), NULL);
    if (file) fclose(file);
    return amount;
}

int main(int argc, char** argv) {
    const double before = processor_milliseconds();
    MPI_Init(&argc, &argv);
    const double init = processor_milliseconds() - before;
    int rank, size, received;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);

    const double own[3] = {init, kibibytes("Pss_Anon:"), kibibytes("Pss_Shmem:")};
    double sum[3];
    MPI_Allreduce(own, sum, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks: MPI_Init %.2f ms, private %.0f KiB, shared %.0f KiB\n", size, sum[0] / size,
               sum[1] / size, sum[2] / size);
    MPI_Finalize();
    return 0;
}
