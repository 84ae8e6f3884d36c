/* Stands in for another MPI library, with as much as program.c calls. */
#include <mpi.h>
#include <stdio.h>

int MPI_Init(int* argc, char*** argv) { return argc && argv ? MPI_SUCCESS : MPI_ERR_ARG; }

int MPI_Finalize(void) { return MPI_SUCCESS; }

int MPI_Get_library_version(char* version, int* length) {
    *length = sprintf(version, "Other");
    return MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int* size) {
    *size = comm == MPI_COMM_WORLD;
    return MPI_SUCCESS;
}
