// The jobs of dynamic_jobs_test.cpp. The first argument says what to do.
#include <mpi.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <string>

namespace {

// Prints how many processes the other side has.
void count_and_part(const char* role, MPI_Comm inter) {
    const int one = 1;
    int others = 0, rank = 0;
    MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, inter);
    MPI_Comm_rank(inter, &rank);
    if (rank == 0) std::printf("%s met %d\n", role, others);
    MPI_Comm_disconnect(&inter);
}

MPI_Comm serve(const char* service) {
    std::array<char, MPI_MAX_PORT_NAME> port{};
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port.data());
    if (rank == 0) MPI_Publish_name(service, MPI_INFO_NULL, port.data());
    MPI_Comm client = MPI_COMM_NULL;
    MPI_Comm_accept(port.data(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &client);
    return client;
}

MPI_Comm call(const char* service) {
    std::array<char, MPI_MAX_PORT_NAME> port{};
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    while (rank == 0 && MPI_Lookup_name(service, MPI_INFO_NULL, port.data()) != MPI_SUCCESS) usleep(10'000);
    MPI_Comm server = MPI_COMM_NULL;
    MPI_Comm_connect(port.data(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &server);
    return server;
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const std::string role = argv[1];
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_get_parent(&other);
    if (role == "spawn" || role == "spawn-and-die")
        MPI_Comm_spawn(argv[0], argv + 2, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    if (role == "serve") other = serve(argv[2]);
    if (role == "call" || role == "call-and-die") other = call(argv[2]);
    if (role.ends_with("die")) std::raise(SIGKILL);
    if (role == "compute") pause();
    count_and_part(argv[1], other);
    return MPI_Finalize();
}
