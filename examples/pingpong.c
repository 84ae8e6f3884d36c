// The time that a message takes from the first rank to the last: half of a round trip.
// mpicc -O2 pingpong.c -o pingpong && mpiexec -n 2 ./pingpong
#include <mpi.h>
#include <stdio.h>

enum { longest_message = 1 << 20 };
static char message[longest_message];

static void bounce(int rounds, int bytes, int rank, int last) {
    for (int round = 0; round < rounds; ++round) {
        if (rank == 0) {
            MPI_Send(message, bytes, MPI_BYTE, last, 0, MPI_COMM_WORLD);
            MPI_Recv(message, bytes, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else if (rank == last) {
            MPI_Recv(message, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(message, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        }
    }
}

static void measure(int rounds, int bytes, int rank, int last) {
    bounce(rounds / 10, bytes, rank, last);  // the first messages also open the connection
    const double start = MPI_Wtime();
    bounce(rounds, bytes, rank, last);
    const double one_way = (MPI_Wtime() - start) / rounds / 2;
    if (rank == 0) printf("latency of %7d bytes: %8.3f us\n", bytes, one_way * 1e6);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        fputs("pingpong needs two ranks or more\n", stderr);
    } else {
        measure(20000, 8, rank, size - 1);
        measure(200, longest_message, rank, size - 1);
    }
    MPI_Finalize();
    return size < 2;
}
