/* A plug-in with one collective algorithm: an allreduce that passes the sum down a chain and back.
 *
 *   mpicc -shared -fPIC collective_plugin.c -o chain.so
 *   METHANE_COLL_PLUGINS=./chain.so METHANE_COLL_ALLREDUCE=there_and_back mpiexec -n 4 ./program
 */
#include <mpix_coll.h>
#include <string.h>

static int there_and_back(MPIX_Coll_call* call) {
    void* result = call->outputs[0].data;
    const size_t bytes = call->outputs[0].bytes;
    const int is_first = call->rank == 0, is_last = call->rank == call->size - 1;
    if (bytes == 0) return MPIX_COLL_LAST;

    switch (call->round) {
        case 0:
            memcpy(result, call->inputs[0].data, bytes);
            call->state = call->allocate(call, bytes);
            if (!call->state) return MPIX_COLL_FAILED;
            if (!is_first) call->receive(call, call->state, bytes, call->rank - 1);
            return MPIX_COLL_MORE;
        case 1: /* Lower ranks come first, so the op need not commute. */
            if (!is_first) call->fold(call, call->state, result, bytes);
            if (!is_last) call->send(call, result, bytes, call->rank + 1);
            return MPIX_COLL_MORE;
        case 2:
            if (!is_last) call->receive(call, result, bytes, call->rank + 1);
            return MPIX_COLL_MORE;
        default:
            if (!is_first) call->send(call, result, bytes, call->rank - 1);
            return MPIX_COLL_LAST;
    }
}

static const MPIX_Coll_algorithm algorithms[] = {
    {.collective = "allreduce",
     .name = "there_and_back",
     .summary = "Down a chain and back; 2(p-1) steps",
     .round = there_and_back},
};

const MPIX_Coll_module mpix_coll_module = {
    .interface_version = MPIX_COLL_INTERFACE,
    .name = "example",
    .version = "1",
    .algorithms = algorithms,
    .algorithm_count = 1,
    .least_threads = 0,
    .most_threads = 3,
    .supports_checkpoints = 1, /* it holds nothing that would need a hook */
};
