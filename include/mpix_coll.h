/* Collective algorithms from outside Methane. This header is the same for every MPI ABI, and a plug-in needs
 * no symbol of the MPI library.
 *
 * An algorithm is a function that is called once for each round. It posts sends and receives and returns;
 * when they have all finished it is called again. So it never waits, and serves blocking, nonblocking and
 * persistent calls alike. It must not call MPI. */
#ifndef MPIX_COLL_H
#define MPIX_COLL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MPIX_COLL_INTERFACE 2 /* a module built for version 1 still loads, but has no checkpoint hooks */

/* What a round returns. After MPIX_COLL_LAST, the call ends when the round's messages have. */
enum { MPIX_COLL_LAST, MPIX_COLL_MORE, MPIX_COLL_FAILED };

/* Data is always packed, whatever the caller's datatype. */
typedef struct {
    void* data;
    size_t bytes;
} MPIX_Coll_block;

typedef struct MPIX_Coll_call MPIX_Coll_call;
struct MPIX_Coll_call {
    int rank, size;
    int root;            /* 0 if the collective has none */
    int round;           /* from 0 */
    size_t element_size; /* of a reduction; fold() takes whole elements */
    void* context;       /* the algorithm's */
    void* state;         /* free for use from round to round; NULL at first */

    /* Each side has no block, one, or one for each rank, as the collective has on this rank. A bcast has one
     * output and no input. Inputs are only to be read, and never overlap outputs, even with MPI_IN_PLACE. */
    const MPIX_Coll_block *inputs, *outputs;
    int input_count, output_count;

    /* Messages between two ranks match in the order in which they were posted. */
    void (*send)(MPIX_Coll_call* call, const void* data, size_t bytes, int to);
    void (*receive)(MPIX_Coll_call* call, void* data, size_t bytes, int from);
    /* inout = in op inout */
    void (*fold)(MPIX_Coll_call* call, const void* in, void* inout, size_t bytes);
    /* Memory that lasts until the call ends, or NULL. */
    void* (*allocate)(MPIX_Coll_call* call, size_t bytes);
};

typedef struct {
    const char* collective; /* "allreduce"; any but the neighborhood ones */
    const char* name;       /* lower-case letters, digits and underscores */
    const char* summary;
    const char* needs; /* facts separated by spaces, such as "commutative power_of_two"; may be NULL */
    size_t most_bytes; /* 0 for no limit */
    int (*round)(MPIX_Coll_call* call);
    void* context;
} MPIX_Coll_algorithm;

/* It must last as long as the process. Pass it to MPIX_Coll_register before MPI_Init, or define it as
 * mpix_coll_module in a shared library that METHANE_COLL_PLUGINS names. */
typedef struct {
    int interface_version; /* MPIX_COLL_INTERFACE */
    const char *name, *version;
    const MPIX_Coll_algorithm* algorithms; /* where several apply, the first is used */
    int algorithm_count;
    /* The thread levels that it supports, from 0 (MPI_THREAD_SINGLE) to 3 (MPI_THREAD_MULTIPLE). */
    int least_threads, most_threads;
    /* From 0 to 100, or negative to decline; the same on every rank. Without it, the algorithms run only
     * where a setting, an info key or the tuning file names them. */
    int (*bid)(int ranks, int nodes);
    void (*open)(void);  /* in MPI_Init; may be NULL */
    void (*close)(void); /* in MPI_Finalize; may be NULL */

    /* Unless this is nonzero, MPIX_Quiesce fails and names the module. Each hook may be NULL, must not call
     * MPI, and returns 0 if all went well. Calls under way survive between two rounds. */
    int supports_checkpoints;
    void (*on_interrupt)(void); /* first: make whatever waits, such as a thread of the module's, let go */
    int (*on_checkpoint)(void); /* once the job is drained: release what cannot be saved */
    /* One of these follows each on_interrupt. After a failed MPIX_Quiesce it is on_continue, even where
     * on_checkpoint has failed or has not run. */
    int (*on_continue)(void); /* in the same process */
    int (*on_restart)(void);  /* in a restored or forked one */
} MPIX_Coll_module;

#ifdef __cplusplus
}
#endif

#endif
