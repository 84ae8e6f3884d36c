/* A module that outbids all others with a slow bcast, so that the tuner is sure to find a better one. */
#include <mpix_coll.h>
#include <unistd.h>

static int dawdle(MPIX_Coll_call* call) {
    usleep(20000);
    const MPIX_Coll_block block = call->outputs[0];
    if (call->rank != call->root) call->receive(call, block.data, block.bytes, call->root);
    for (int rank = 0; rank < call->size && call->rank == call->root; ++rank) {
        if (rank != call->root) call->send(call, block.data, block.bytes, rank);
    }
    return MPIX_COLL_LAST;
}

static int bid(int ranks, int nodes) {
    (void)ranks, (void)nodes;
    return 100;
}

static const MPIX_Coll_algorithm algorithm = {
    .collective = "bcast", .name = "dawdle", .summary = "Sleeps first", .round = dawdle};

const MPIX_Coll_module mpix_coll_module = {
    .interface_version = MPIX_COLL_INTERFACE,
    .name = "slow",
    .version = "1",
    .algorithms = &algorithm,
    .algorithm_count = 1,
    .most_threads = 3,
    .bid = bid,
};
