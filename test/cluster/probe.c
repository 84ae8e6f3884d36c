// A rank for the tests of launchers. The first argument says what it does.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

static void say_who(void) {
    char host[MPI_MAX_PROCESSOR_NAME];
    int length, found, *application, neighbours;
    MPI_Comm node;
    MPI_Get_processor_name(host, &length);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    printf("%d of %d, program %d, among %d on %s\n", rank, size, found ? *application : -1, neighbours, host);
}

// Nobody has talked to the victim, so no transport has a connection that could break.
static void wait_for(int victim) {
    if (rank != victim) MPI_Recv(NULL, 0, MPI_INT, victim, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_for_ever(const char* sign_of_life) {
    for (int round = 0;; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (round == 0 && rank == 0) fclose(fopen(sign_of_life, "w"));
        usleep(10000);
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *task = argc > 1 ? argv[1] : "who", *detail = argc > 2 ? argv[2] : "";
    int status = 0;

    if (strcmp(task, "who") == 0) say_who();
    if (strcmp(task, "system") == 0 && rank == size - 1) status = system(detail) != 0;
    if (strcmp(task, "exchange") == 0) exchange_for_ever(detail);
    if (strcmp(task, "sleep") == 0 && rank == size - 1) sleep(atoi(detail));
    if (strcmp(task, "abort") == 0 || strcmp(task, "kill") == 0) {
        wait_for(atoi(detail));
        if (task[0] == 'k') raise(SIGKILL);
        MPI_Abort(MPI_COMM_WORLD, 7);
    }
    MPI_Finalize();
    return status;
}
