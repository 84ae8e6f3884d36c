// A job for sessions_test.cpp. Each argument is a step, which a leading "0:" leaves to rank 0 alone.
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "support/sockets.hpp"

namespace {

bool is_first() {
    const char* rank = std::getenv("PMI_RANK");
    return !rank || std::atoi(rank) == 0;
}

// Long enough to need the receivers' progress on every path.
void print_sum(MPI_Comm comm) {
    std::vector<int> values(100000, 1);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 100000, MPI_INT, MPI_SUM, comm);
    if (is_first()) std::printf("%d\n", values.back());
}

// From the last rank to the first, which is late.
void send_many(MPI_Comm comm, int messages, int length) {
    int rank = 0, size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    std::vector<int> values(length, rank);
    MPI_Barrier(comm);
    if (rank == 0) usleep(200'000);
    for (int message = 0; message < messages; ++message) {
        if (rank == size - 1) MPI_Send(values.data(), length, MPI_INT, 0, 0, comm);
        if (rank == 0) MPI_Recv(values.data(), length, MPI_INT, size - 1, 0, comm, MPI_STATUS_IGNORE);
    }
    if (rank == 0) std::printf("%d\n", values.back());
}

void overfill_socket(MPI_Comm comm) {
    print_sum(comm);
    methane::test::size_tcp_buffers(64 * 1024);
    send_many(comm, 60, 1000);
}

// The receiver then owes credit to a rank that may have gone.
void use_up_credit(MPI_Comm comm) { send_many(comm, 250, 25'000); }

void use(MPI_Session session, const char* process_set, void (*work)(MPI_Comm) = print_sum) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, process_set, &group);
    MPI_Comm_create_from_group(group, "step", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    work(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Session session = MPI_SESSION_NULL;
    for (std::string_view step : std::vector<std::string_view>(argv + 1, argv + argc)) {
        if (step.starts_with("0:") && is_first()) step.remove_prefix(2);
        if (step == "init") MPI_Init(nullptr, nullptr);
        if (step == "finalize") MPI_Finalize();
        if (step == "world") print_sum(MPI_COMM_WORLD);
        if (step == "open") MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        if (step == "close") MPI_Session_finalize(&session);
        if (step == "all") use(session, "mpi://WORLD");
        if (step == "self") use(session, "mpi://SELF");
        if (step == "quiesce") MPIX_Quiesce();
        if (step == "resume") MPIX_Resume();
        if (step == "sleep") usleep(200'000);
        if (step == "overfill") use(session, "mpi://WORLD", overfill_socket);
        if (step == "flood") use(session, "mpi://WORLD", use_up_credit);
        if (step == "_exit") _exit(0);
        if (step == "initialized") {
            int flag = -1;
            MPI_Initialized(&flag);
            if (is_first()) std::printf("initialized %d\n", flag);
        }
    }
}
