/* The C half of languages_test: a profiling tool, and code that shares attributes and sentinels with Fortran.
 */
#include <mpi.h>

int barriers_seen, sends_seen, attribute_calls_seen;

int MPI_Barrier(MPI_Comm comm) {
    ++barriers_seen;
    return PMPI_Barrier(comm);
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    ++sends_seen;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Comm_set_attr(MPI_Comm comm, int key, void* value) {
    ++attribute_calls_seen;
    return PMPI_Comm_set_attr(comm, key, value);
}

int create_key_in_c(void) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, 0);
    return key;
}

void set_in_c(MPI_Fint comm, int key, void* address) { MPI_Comm_set_attr(MPI_Comm_f2c(comm), key, address); }

void* get_in_c(MPI_Fint comm, int key) {
    void* address = 0;
    int found = 0;
    MPI_Comm_get_attr(MPI_Comm_f2c(comm), key, &address, &found);
    return address;
}

/* Which of the sentinels it is, from 1; or 0. */
int sentinel_number(const void* status) {
    const void* sentinels[] = {MPI_F_STATUS_IGNORE, MPI_F_STATUSES_IGNORE, MPI_F08_STATUS_IGNORE,
                               MPI_F08_STATUSES_IGNORE};
    for (int i = 0; i < 4; ++i)
        if (status == sentinels[i]) return i + 1;
    return 0;
}
