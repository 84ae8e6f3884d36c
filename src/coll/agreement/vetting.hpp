// What a rank can tell of a call from its own arguments.
#pragma once

#include "base/checking.hpp"
#include "coll/agreement/witness.hpp"
#include "coll/subteam.hpp"

namespace methane::coll {

// The data that all ranks must describe alike. Nothing if there is none, or this rank does not know it.
template <typename Job>
std::optional<ConstBuffer> common_data(const Subteam& ranks, const Job& job) {
    const bool is_inter = ranks.remote_size() > 0;
    if constexpr (requires { job.root; }) {
        if (job.root == proc_null || !is_regular(job.collective)) return std::nullopt;
        [[maybe_unused]] const bool is_root = job.root == (is_inter ? root_here : ranks.rank());
        if constexpr (std::is_same_v<Job, Bcast>) return job.data;
        if constexpr (std::is_same_v<Job, Gather>) return is_root ? ConstBuffer(job.receive.first) : job.send;
        if constexpr (std::is_same_v<Job, Scatter>)
            return is_root ? job.send.first : ConstBuffer(job.receive);
        if constexpr (std::is_same_v<Job, Reduce>)
            return job.root == root_here ? ConstBuffer(job.result) : job.input;
    } else if constexpr (std::is_same_v<Job, ReduceScatter>) {
        return job.input.range(0, ranks.size());
    } else if constexpr (requires { job.op; }) {
        return job.input;
    } else if constexpr (std::is_same_v<Job, Allgather> || std::is_same_v<Job, Alltoall>) {
        if (is_inter || has_private_blocks(job.collective)) return std::nullopt;
        ConstBuffer data = job.receive.first;
        for (int rank = 0; job.receive.layout && rank < ranks.size(); ++rank)
            data.count += job.receive.layout->counts[rank];
        return data;
    } else {
        return std::nullopt;
    }
}

template <typename Job>
CallSignature signature_of(const Subteam& ranks, const Job& job, Form form, Caller caller) {
    CallSignature signature{
        .hints = ranks.hints_hash(), .collective = job.collective, .form = form, .caller = caller};
    if constexpr (requires { job.root; })
        signature.root = job.root == root_here ? ranks.rank() : job.root == proc_null ? undefined : job.root;
    // The ranks of the root's group name no op to an inter-communicator's reduce.
    if constexpr (requires { job.op; })
        signature.op = job.op->id() == OpId::no_op ? OpId::user : job.op->id();
    if (const std::optional<ConstBuffer> data = common_data(ranks, job)) {
        signature.bytes = data->bytes();
        if (is_checking && caller == Caller::program) [[unlikely]]
            signature.types = digest_of(*data->type, signature.bytes);
    }
    return signature;
}

// The block that a rank sends to itself is copied, so no message would show that it does not fit.
struct OwnBlock {
    ConstBuffer sent, room;
};

template <typename Job>
OwnBlock own_block(const Subteam& ranks, const Job& job) {
    const int me = ranks.rank();
    if (ranks.remote_size() > 0) return {};
    if constexpr (std::is_same_v<Job, Gather>) {
        if (job.root == me) return {job.send, job.receive[me]};
    } else if constexpr (std::is_same_v<Job, Scatter>) {
        if (job.root == me) return {job.send[me], job.receive};
    } else if constexpr (std::is_same_v<Job, Allgather>) {
        return {job.send, job.receive[me]};
    } else if constexpr (std::is_same_v<Job, Alltoall>) {
        return {job.send[me], job.receive[me]};
    }
    return {};
}

template <typename Job>
bool needs_vetting(const Subteam& ranks, const Job& job) {
    const OwnBlock block = own_block(ranks, job);
    return is_checking || block.sent.bytes() != block.room.bytes();
}

// A rank whose own block does not fit still takes part, as if in place, since the others cannot know that it
// would stay away. Its call has failed, and so will those that depend on it.
template <typename Job>
Job vetted(Witness& witness, const Subteam& ranks, Job job) {
    const OwnBlock block = own_block(ranks, job);
    const Mismatch::Side self{witness.ledger.team.rank(), false, witness.stamp.signature};
    witness.hear_of_length(self, block.sent.bytes(), block.room.bytes());
    if (is_checking && witness.stamp.signature.caller == Caller::program) {
        witness.checks_each_message = has_private_blocks(job.collective);
        witness.hear_of_types(self, digest_of(block.sent), digest_of(*block.room.type, block.sent.bytes()));
    }
    if (!witness.has_failed()) return job;
    if constexpr (std::is_same_v<Job, Gather> || std::is_same_v<Job, Allgather>) job.send = block.room;
    if constexpr (std::is_same_v<Job, Scatter>)
        job.receive = {const_cast<void*>(block.sent.address), block.sent.count, block.sent.type};
    if constexpr (std::is_same_v<Job, Alltoall>) {
        if (is_regular(job.collective)) job.send = job.receive;
    }
    return job;
}

}  // namespace methane::coll
