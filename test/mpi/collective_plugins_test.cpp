// A plug-in that bids, with a linear algorithm for each of the 17, under MPI_THREAD_MULTIPLE.
#include <mpix_coll.h>

#include <cstring>
#include <thread>

#include "collective_cases.hpp"

namespace methane::test {
namespace {

bool is(const MPIX_Coll_call* call, std::string_view prefix) {
    return static_cast<const std::string*>(call->context)->starts_with(prefix);
}

// Whether `from` has something for `to`.
bool gives(const MPIX_Coll_call* call, int from, int to) {
    if (is(call, "bcast")) return from == call->root && to != from;
    if (is(call, "scatter")) return from == call->root;
    if (is(call, "gather") || (is(call, "reduce") && !is(call, "reduce_scatter"))) return to == call->root;
    return is(call, "scan") ? from <= to : !is(call, "exscan") || from < to;
}

MPIX_Coll_block block_of(const MPIX_Coll_block* blocks, int count, int peer) {
    return count == 0 ? MPIX_Coll_block{} : blocks[count == 1 ? 0 : peer];
}

// A reduction receives each rank's operand apart, and folds them in the second round, from the right.
int direct(MPIX_Coll_call* call) {
    const bool reduces = call->element_size > 0;
    const MPIX_Coll_block result = block_of(call->outputs, call->output_count, 0);
    if (call->round == 0 && reduces) call->state = call->allocate(call, call->size * result.bytes);
    bool is_first = true;
    for (int peer = call->size - 1; peer >= 0; --peer) {
        const MPIX_Coll_block in =
            reduces ? MPIX_Coll_block{static_cast<char*>(call->state) + peer * result.bytes, result.bytes}
                    : block_of(call->outputs, call->output_count, peer);
        const MPIX_Coll_block out =
            is(call, "bcast") ? result : block_of(call->inputs, call->input_count, peer);
        if (call->round == 0 && gives(call, call->rank, peer)) call->send(call, out.data, out.bytes, peer);
        if (!gives(call, peer, call->rank)) continue;
        if (call->round == 0) {
            call->receive(call, in.data, in.bytes, peer);
        } else if (std::exchange(is_first, false)) {
            std::memcpy(result.data, in.data, in.bytes);
        } else {
            call->fold(call, in.data, result.data, in.bytes);
        }
    }
    return call->round == 0 && reduces ? MPIX_COLL_MORE : MPIX_COLL_LAST;
}

int send_to_nobody(MPIX_Coll_call* call) {
    call->send(call, nullptr, 0, call->size);
    return MPIX_COLL_LAST;
}

int opened = 0;

}  // namespace

// It is called just before MPI_Init.
int required_thread_level() {
    static std::vector<std::string> names = collective_names();
    static std::vector<MPIX_Coll_algorithm> algorithms;
    algorithms.reserve(names.size() + 1);
    for (std::string& name : names)
        algorithms.push_back({name.c_str(), "direct", "", nullptr, 1000, direct, &name});
    algorithms.push_back({"barrier", "astray", "", nullptr, 0, send_to_nobody, nullptr});
    static const MPIX_Coll_module bidder = {MPIX_COLL_INTERFACE,
                                            "bidder",
                                            "1",
                                            algorithms.data(),
                                            static_cast<int>(algorithms.size()),
                                            0,
                                            3,
                                            [](int ranks, int) { return ranks > 1 ? 100 : -1; },
                                            [] { ++opened; },
                                            nullptr,
                                            0,
                                            nullptr,
                                            nullptr,
                                            nullptr,
                                            nullptr};
    static const MPIX_Coll_algorithm unsafe = {"barrier", "unsafe", "", nullptr, 0, send_to_nobody, nullptr};
    static const MPIX_Coll_module serial = {MPIX_COLL_INTERFACE,
                                            "serial",
                                            "1",
                                            &unsafe,
                                            1,
                                            0,
                                            2,
                                            [](int, int) { return 100; },
                                            nullptr,
                                            nullptr,
                                            0,
                                            nullptr,
                                            nullptr,
                                            nullptr,
                                            nullptr};
    MPIX_Coll_register(&serial);
    MPIX_Coll_register(&bidder);
    return MPI_THREAD_MULTIPLE;
}

namespace {

TEST(Plugins, OneWithoutCheckpointsIsNamed) {
    EXPECT_ERROR(MPIX_Quiesce(), MPI_ERR_OTHER, "module \"serial\" does not support checkpoints");
}

TEST(Plugins, TheHighestBidderServesEachCollectiveWithinItsLimit) {
    EXPECT_EQ(opened, 1);
    const HintedComm comm;
    for (const std::string& collective : collective_names()) {
        for (int variety = 0; variety < 4; ++variety) {
            check_collective(collective, {comm, Form(variety % 3), 2, variety % world_size(),
                                          variety % 2 == 1, variety >= 2});
            EXPECT_EQ(comm.last_algorithm() == "direct", world_size() > 1) << collective;
        }
    }
    check_collective("bcast", {.comm = comm, .length = 126});
    EXPECT_NE(comm.last_algorithm(), "direct");
}

TEST(Plugins, AreNotUsedOutsideTheirThreadLevels) {
    const HintedComm comm({{"methane_coll_barrier", "unsafe"}});
    EXPECT_SUCCESS(MPI_Barrier(comm));
    EXPECT_EQ(runs_of("barrier", "unsafe"), 0);
}

TEST(Plugins, AMistakeInOneIsTheCallsError) {
    EXPECT_ERROR(MPI_Barrier(HintedComm({{"methane_coll_barrier", "astray"}})), MPI_ERR_RANK, "plug-in");
}

TEST(Threads, RunCollectivesOnTheirOwnCommunicatorsAtOnce) {
    check_collective("allreduce", {.awkward = true});  // makes the shared type and op
    const HintedComm comms[3];
    std::jthread threads[3];
    for (int thread = 0; thread < 3; ++thread) {
        threads[thread] = std::jthread([&, thread] {
            for (const std::string& collective : collective_names())
                check_collective(collective, {comms[thread], Form(thread), 150, 0, false, thread == 1});
        });
    }
}

}  // namespace
}  // namespace methane::test
