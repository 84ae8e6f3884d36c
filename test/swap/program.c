/* Prints the first word of its MPI library's version and the size of its job. An argument is run as a
 * command. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0, size = 0;
    MPI_Init(&argc, &argv);
    MPI_Get_library_version(version, &length);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%s %d\n", strtok(version, " "), size);
    fflush(stdout);
    const int status = argc > 1 ? system(argv[1]) : 0;
    MPI_Finalize();
    return status != 0;
}
