/* C's turn in languages.f90. */
#include <mpi.h>

void ping_pong_in_c(int* message, int count, int rank, int trips) {
    for (int trip = 0; trip < trips; ++trip) {
        if (rank == 0) MPI_Send(message, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(message, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(message, count, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
}
