// What jobs of every kind are asked about their data. These are on the path of the shortest calls.
#pragma once

#include <type_traits>

#include "coll/subteam.hpp"
#include "datatype/pack.hpp"

namespace methane::coll {

// The data that all ranks must describe alike. It has no type if there is none, or this rank does not know
// it.
struct CommonData {
    const Datatype* type = nullptr;
    Count count = 0;

    explicit operator bool() const { return type != nullptr; }
    Count bytes() const { return count * type->size(); }
};

template <typename Job>
[[gnu::always_inline]] inline CommonData common_data(const Subteam& ranks, const Job& job) {
    [[maybe_unused]] const auto of = [](const auto& buffer) { return CommonData{buffer.type, buffer.count}; };
    [[maybe_unused]] const bool is_inter = ranks.remote_size() > 0;
    if constexpr (requires { job.root; }) {
        if (job.root == proc_null || !is_regular(job.collective)) return {};
        [[maybe_unused]] const bool is_root = job.root == (is_inter ? root_here : ranks.rank());
        if constexpr (std::is_same_v<Job, Bcast>) return of(job.data);
        if constexpr (std::is_same_v<Job, Gather>) return is_root ? of(job.receive.first) : of(job.send);
        if constexpr (std::is_same_v<Job, Scatter>) return is_root ? of(job.send.first) : of(job.receive);
        if constexpr (std::is_same_v<Job, Reduce>)
            return job.root == root_here ? of(job.result) : of(job.input);
    } else if constexpr (std::is_same_v<Job, ReduceScatter>) {
        return of(job.input.range(0, ranks.size()));
    } else if constexpr (requires { job.op; }) {
        return of(job.input);
    } else if constexpr (std::is_same_v<Job, Alltoall>) {
        return is_inter || job.collective != Collective::alltoall ? CommonData{} : of(job.receive.first);
    } else if constexpr (std::is_same_v<Job, Allgather>) {
        if (is_inter) return {};
        CommonData data = of(job.receive.first);
        for (int rank = 0; job.receive.layout && rank < ranks.size(); ++rank)
            data.count += job.receive.layout->counts[rank];
        return data;
    } else {
        return {};
    }
}

// The block that a rank of a gather, scatter, allgather or alltoall sends to itself.
struct OwnBlock {
    ConstBuffer sent;
    Buffer room;
};

// Empty if there is none. Not for inter-communicators.
template <typename Job>
[[gnu::always_inline]] inline OwnBlock own_block(int me, const Job& job) {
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

// There a collective is at most a copy.
template <typename Job>
void run_on_one_rank(const Job& job) {
    if constexpr (std::is_same_v<Job, ReduceScatter>) {
        copy(job.input[0], job.result);
    } else if constexpr (requires { job.op; }) {
        if (job.collective != Collective::exscan) copy(job.input, job.result);
    } else if (const OwnBlock block = own_block(0, job); block.sent.count > 0) {
        copy(block.sent, block.room);
    }
}

}  // namespace methane::coll
