// Programs for two ranks, each with one fault that shows only at the end: `faulty NAME`.
#include <mpi.h>

#include <cstdio>
#include <string_view>

namespace {

int rank = 0;
int data[16];

void broadcast_from_every_rank(MPI_Comm comm) { MPI_Bcast(data, 1, MPI_INT, rank, comm); }

void on_a_freed_communicator(int barriers_first) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int call = 0; call < barriers_first; ++call) MPI_Barrier(copy);
    broadcast_from_every_rank(copy);
    MPI_Comm_free(&copy);
}

void leave_things_behind() {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    if (rank == 0) {
        MPI_Send(data, 10, MPI_INT, 1, 5, MPI_COMM_WORLD);
        MPI_Comm_free(&copy);
        return;
    }
    MPI_Type_create_f90_integer(4, &type);  // which may not be freed
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_contiguous(3, MPI_INT, &type);
    MPI_Irecv(data, 10, MPI_INT, 0, 6, MPI_COMM_WORLD, &request);
}  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): that is the fault

// If both ranks had the fault, either might report first, and one of them only by hearsay.
void scatter_short_block_to(int receiver) {
    const int counts[] = {1, 2}, starts[] = {0, 1};
    MPI_Scatterv(data, counts, starts, MPI_INT, &data[8], rank == receiver ? 8 : counts[rank], MPI_INT, 0,
                 MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const std::string_view fault = argv[1];
    if (fault == "returning") MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (fault == "roots" || fault == "returning") broadcast_from_every_rank(MPI_COMM_WORLD);
    if (fault == "freed") on_a_freed_communicator(0);
    if (fault == "freed-warm") on_a_freed_communicator(8);
    if (fault == "extra-call" && rank == 1) MPI_Barrier(MPI_COMM_WORLD);
    if (fault == "short") scatter_short_block_to(1);
    if (fault == "short-at-root") scatter_short_block_to(0);
    if (fault == "leftovers") leave_things_behind();
    if (MPI_Finalize() != MPI_SUCCESS) std::puts("MPI_Finalize failed");
}
