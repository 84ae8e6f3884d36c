// One random legal program: `program SEED STEPS THREADS`. test/chaos/run.py chooses its surroundings.
#include <fmt/core.h>

#include <cstdlib>
#include <thread>

#include "stage.hpp"

namespace methane::chaos {
namespace {

std::uint64_t program_seed = 0;
bool may_use_threads = false;

void play(Stage& stage, int steps);

void play_on_new_communicator(Stage& stage) {
    constexpr int deepest = 3;
    if (stage.depth == deepest) return;
    const std::uint64_t seed = stage.dice.next();
    const int colors = 1 + stage.dice.below(3), steps = 1 + stage.dice.below(12);
    int color = 0;
    MPI_Comm made = MPI_COMM_NULL;
    if (stage.dice.one_in(4)) {
        std::vector<MPI_Request> request(1);
        MPI_Comm_idup(stage.comm, &made, request.data());
        stage.complete(request);
    } else {
        color = stage.own_dice.below(colors);
        MPI_Comm_split(stage.comm, color, stage.own_dice.below(stage.size), &made);
    }
    Stage inner(made, seed + color, stage.depth + 1);
    play(inner, steps);
    MPI_Comm_free(&made);
}

void play(Stage& stage, int steps) {
    for (int step = 0; step < steps; ++step) {
        stage.dawdle();
        const int kind = stage.dice.below(32);
        if (kind < 18) {
            run_collective(stage);
        } else if (kind < 26) {
            exchange_messages(stage);
        } else if (kind < 28) {
            play_on_new_communicator(stage);
        } else if (kind < 29) {
            access_window(stage);
        } else if (kind < 30 && may_use_threads) {
            share_receives_between_threads(stage);
        } else {
            stage.finish_deferred();
        }
    }
    stage.finish_deferred();
}

void play_side_by_side(int threads, int steps) {
    Dice dice(program_seed);
    std::vector<MPI_Comm> comms(threads);
    for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    std::vector<std::jthread> players;
    players.reserve(threads);
    for (MPI_Comm& comm : comms) {
        players.emplace_back([&comm, steps, seed = dice.next()] {
            Stage stage(comm, seed, 0);
            play(stage, steps);
            MPI_Comm_free(&comm);
        });
    }
}

}  // namespace

void fail(const std::string& what) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fmt::print(stderr, "seed {}, rank {}: {}\n", program_seed, rank, what);
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::abort();
}

}  // namespace methane::chaos

int main(int argc, char** argv) {
    using namespace methane::chaos;
    if (argc != 4) {
        fmt::print(stderr, "usage: {} SEED STEPS THREADS\n", argv[0]);
        return 2;
    }
    program_seed = std::stoull(argv[1]);
    const int steps = std::stoi(argv[2]), threads = std::stoi(argv[3]);
    may_use_threads = threads > 1;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, may_use_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (may_use_threads) {
        play_side_by_side(threads, steps / threads);
    } else {
        Stage stage(MPI_COMM_WORLD, program_seed, 0);
        play(stage, steps);
    }
    return MPI_Finalize();
}
