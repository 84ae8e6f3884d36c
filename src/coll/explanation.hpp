// Collective calls in words, for reports on a job that hangs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "coll/call.hpp"
#include "coll/shape.hpp"
#include "device/purpose.hpp"
#include "device/team.hpp"

namespace methane::coll {

// What must agree between the ranks of a call, as far as this rank knows it.
struct CallSummary {
    static constexpr int no_root = INT32_MIN;

    Collective collective;
    int root = no_root;
    const Op* op = nullptr;
    Count bytes = -1;  // of the vector or of one block; -1 where blocks differ
};

[[gnu::cold]] void explain(device::Explanation& explanation, const device::Team& team, Form form,
                           const CallSummary& call);

template <typename Job>
[[gnu::cold]] void explain(device::Explanation& explanation, const device::Team& team, Form form,
                           const Job& job) {
    CallSummary call{job.collective};
    if constexpr (requires { job.root; }) call.root = job.root;
    if constexpr (requires { job.op; }) call.op = job.op;
    // The root of an inter-communicator has only the other side's buffers.
    const auto own_or_block = [&](const auto& own, const auto& blocks) {
        return call.root == root_here ? blocks.first.bytes() : own.bytes();
    };
    if (call.root == proc_null || !is_regular(job.collective)) {
        call.bytes = -1;
    } else if constexpr (std::is_same_v<Job, Bcast>) {
        call.bytes = job.data.bytes();
    } else if constexpr (std::is_same_v<Job, Gather>) {
        call.bytes = own_or_block(job.send, job.receive);
    } else if constexpr (std::is_same_v<Job, Scatter>) {
        call.bytes = own_or_block(job.receive, job.send);
    } else if constexpr (requires { job.result; }) {
        call.bytes = job.result.bytes();
    } else if constexpr (requires { job.receive; }) {
        call.bytes = job.receive.first.bytes();
    }
    explain(explanation, team, form, call);
}

}  // namespace methane::coll
