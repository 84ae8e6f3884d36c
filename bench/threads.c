/* Shows whether threads slow each other down. Each sends windows of short messages to its own rank, so that
 * one process and a core for each thread are enough:
 *
 *   bench/threads [THREADS]
 *
 * It is plain MPI, so it runs on any library. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 64, WINDOW = 32, WINDOWS = 20000, TRIES = 5 };

struct Worker {
    pthread_t thread;
    MPI_Comm comm;
    int tag;
    double seconds;
};

static pthread_barrier_t starting_line;

static void* work(void* argument) {
    struct Worker* worker = argument;
    double sent[WINDOW] = {0}, received[WINDOW];
    MPI_Request requests[2 * WINDOW];
    MPI_Status statuses[2 * WINDOW];
    pthread_barrier_wait(&starting_line);
    const double start = MPI_Wtime();
    for (int window = 0; window < WINDOWS; window++) {
        for (int index = 0; index < WINDOW; index++) {
            MPI_Irecv(&received[index], 1, MPI_DOUBLE, 0, worker->tag, worker->comm, &requests[index]);
            MPI_Isend(&sent[index], 1, MPI_DOUBLE, 0, worker->tag, worker->comm, &requests[WINDOW + index]);
        }
        MPI_Waitall(2 * WINDOW, requests, statuses);
    }
    worker->seconds = MPI_Wtime() - start;
    return NULL;
}

static double slowest_seconds(struct Worker* workers, int threads) {
    double slowest = 0;
    pthread_barrier_init(&starting_line, NULL, threads);
    for (int index = 0; index < threads; index++)
        pthread_create(&workers[index].thread, NULL, work, &workers[index]);
    for (int index = 0; index < threads; index++) {
        pthread_join(workers[index].thread, NULL);
        if (workers[index].seconds > slowest) slowest = workers[index].seconds;
    }
    pthread_barrier_destroy(&starting_line);
    return slowest;
}

static void row(int threads, int comm_count) {
    MPI_Comm comms[MOST_THREADS];
    struct Worker workers[MOST_THREADS];
    for (int index = 0; index < comm_count; index++) MPI_Comm_dup(MPI_COMM_SELF, &comms[index]);
    for (int index = 0; index < threads; index++)
        workers[index] = (struct Worker){.comm = comms[index % comm_count], .tag = index};
    double best = slowest_seconds(workers, threads);
    for (int try = 1; try < TRIES; try++) {
        const double seconds = slowest_seconds(workers, threads);
        if (seconds < best) best = seconds;
    }
    printf("%7d %13d %28.1f\n", threads, comm_count, best * 1e9 / WINDOWS / WINDOW);
    for (int index = 0; index < comm_count; index++) MPI_Comm_free(&comms[index]);
}

int main(int argc, char** argv) {
    const int threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE || threads < 2 || threads > MOST_THREADS) {
        fprintf(stderr, "This needs MPI_THREAD_MULTIPLE, and 2 to %d threads.\n", MOST_THREADS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    printf("threads communicators ns per message of one thread\n");
    row(1, 1);
    row(threads, threads);
    row(threads, 1);
    return MPI_Finalize();
}
