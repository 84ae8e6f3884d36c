// The one kind of row: flat algorithms, glue, compositions, node and netmod collectives, and plug-ins.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "coll/task.hpp"
#include "coll/view.hpp"

namespace methane::coll {

inline constexpr Count unlimited = Count{1} << 60;
inline constexpr int most_stages = 4;

// Written after a name: "binomial:radix=4:segment=8K". A row takes those for which it gives a default.
struct Parameters {
    int radix = 0;      // from 2 up; it may exceed the number of ranks
    Count segment = 0;  // in bytes, from 1 up, or `unlimited`
    int window = 0;     // messages in flight, from 1 up
    int ways = 0;       // chains, dimensions or leaders, from 1 up
    int variant = 0;    // an index into the row's `variants`
    // Written in parentheses: "node_leaders(binomial,ring,auto)". Null leaves a stage to selection.
    std::array<const Choice*, most_stages> stages{};
    const void* context = nullptr;  // for rows that share one function, as those of plug-ins do
};

template <typename Job>
using Run = Task (*)(View view, Job job, const Parameters& parameters);

// The job's type says which collectives a row serves: an Allgather row serves allgather and allgatherv,
// unless it needs Fact::regular.
using AnyRun =
    std::variant<Run<Barrier>, Run<Bcast>, Run<Gather>, Run<Scatter>, Run<Allgather>, Run<Alltoall>,
                 Run<Reduce>, Run<Allreduce>, Run<ReduceScatter>, Run<Scan>, Run<NeighborExchange>>;

// Makes a whole blocking call without a Call or a Task, or returns false and does nothing. It is tried only
// while the team has no other call under way. Other ranks may run the row itself meanwhile.
template <typename Job>
using Shortcut = bool (*)(Subteam& ranks, const Job& job, const Parameters& parameters);
using AnyShortcut =
    std::variant<std::monostate, Shortcut<Barrier>, Shortcut<Bcast>, Shortcut<Gather>, Shortcut<Scatter>,
                 Shortcut<Allgather>, Shortcut<Alltoall>, Shortcut<Reduce>, Shortcut<Allreduce>,
                 Shortcut<ReduceScatter>, Shortcut<Scan>, Shortcut<NeighborExchange>>;

// Calls `use` with the std::type_identity of a collective's job.
template <typename Use>
auto with_job_type(Collective collective, Use&& use) {
    using enum Collective;
    switch (collective) {
        case barrier: return use(std::type_identity<Barrier>{});
        case bcast: return use(std::type_identity<Bcast>{});
        case gather:
        case gatherv: return use(std::type_identity<Gather>{});
        case scatter:
        case scatterv: return use(std::type_identity<Scatter>{});
        case allgather:
        case allgatherv: return use(std::type_identity<Allgather>{});
        case alltoall:
        case alltoallv:
        case alltoallw: return use(std::type_identity<Alltoall>{});
        case reduce: return use(std::type_identity<Reduce>{});
        case allreduce: return use(std::type_identity<Allreduce>{});
        case reduce_scatter:
        case reduce_scatter_block: return use(std::type_identity<ReduceScatter>{});
        case scan:
        case exscan: return use(std::type_identity<Scan>{});
        default: return use(std::type_identity<NeighborExchange>{});
    }
}

// An algorithm must be right for one rank and for empty buffers, and must wait for all that it posts.
struct Algorithm {
    std::string_view name;
    std::string_view summary;
    AnyRun run;
    // A row without conditions is always valid. Only rows that need Fact::inter run on inter-communicators.
    Fact needs = Fact::none;
    Count most_bytes = unlimited;
    bool (*applies)(const Shape& shape) = nullptr;
    std::string_view condition = {};  // what `applies` asks for; completes "it needs ..."

    Parameters defaults = {};
    std::array<std::string_view, 4> variants = {};  // "pairwise:variant=xor"; the first is the default
    // The collectives that it runs with stage(), in the order of Parameters::stages.
    std::span<const Collective> stages = {};
    // Glue runs stages on the very same ranks. Selection never picks it for a stage, so it cannot loop.
    bool glue = false;
    // Its result depends on which message arrives first, so no built-in rule or tuner picks it.
    bool unrepeatable = false;
    CollectiveSet only_for = CollectiveSet::all();  // narrows what the job's type says
    AnyShortcut shortcut = {};
};

using Table = std::span<const Algorithm>;

// A row with its parameters. Those that selection hands out are never destroyed.
struct Choice {
    const Algorithm* algorithm = nullptr;
    Parameters parameters = {};
    bool skips_empty = false;  // a call of zero bytes need not start it
    mutable std::atomic<std::uint64_t> runs = 0;

    template <typename Job>
    Task start(View view, const Job& job) const {
        add_shared(runs, std::uint64_t{1});
        return (*std::get_if<Run<Job>>(&algorithm->run))(view, job, parameters);
    }
    template <typename Job>
    bool try_shortcut(Subteam& ranks, const Job& job) const {
        const auto* shortcut = std::get_if<Shortcut<Job>>(&algorithm->shortcut);
        if (!shortcut || !(*shortcut)(ranks, job, parameters)) return false;
        add_shared(runs, std::uint64_t{1});
        return true;
    }
};

// The bytes that selection goes by; see Shape::bytes.
template <typename Job>
Count agreed_bytes(const Subteam& ranks, const Job& job) {
    if constexpr (std::is_same_v<Job, Bcast>) {
        return job.data.bytes();
    } else if constexpr (std::is_same_v<Job, Gather> || std::is_same_v<Job, Alltoall>) {
        if (!is_regular(job.collective)) return 0;
        if constexpr (std::is_same_v<Job, Gather>) return job.send.bytes();
        return job.receive.first.bytes();
    } else if constexpr (std::is_same_v<Job, Scatter>) {
        return is_regular(job.collective) ? job.receive.bytes() : 0;
    } else if constexpr (std::is_same_v<Job, Allgather>) {
        if (!job.receive.layout) return job.receive.first.bytes();
        return (job.receive.total_bytes(ranks.size()) + ranks.size() - 1) / ranks.size();
    } else {
        return 0;
    }
}

template <typename Job>
Shape shape_of(const Subteam& ranks, Form form, const Job& job) {
    Shape shape{.collective = job.collective, .ranks = ranks.size(), .nodes = ranks.placement().nodes()};
    bool commutative = true, predefined_op = true, in_place = false;
    if constexpr (std::is_same_v<Job, Alltoall>) in_place = job.in_place;
    if constexpr (requires { job.op; }) {
        if (ranks.remote_size() == 0) {
            commutative = job.op->is_commutative();
            predefined_op = !job.op->is_user_defined();
            const ConstBuffer input = [&] {
                if constexpr (std::is_same_v<Job, ReduceScatter>) {
                    return job.input.range(0, ranks.size());
                } else {
                    return job.input;
                }
            }();
            shape.bytes = input.bytes();
            shape.elements = input.count;
        }
    } else if (ranks.remote_size() == 0) {
        shape.bytes = agreed_bytes(ranks, job);
    }
    shape.facts = ranks.facts() | only_if(is_regular(job.collective), Fact::regular) |
                  only_if(commutative, Fact::commutative) | only_if(predefined_op, Fact::predefined_op) |
                  only_if(!in_place, Fact::separate_buffers) |
                  only_if(form == Form::blocking, Fact::blocking) |
                  only_if(form == Form::persistent, Fact::persistent);
    return shape;
}

template <typename Job>
Shape shape_of(const View& view, const Job& job) {
    return shape_of(view.subteam(), view.call().form(), job);
}

// Runs another collective as a step of an algorithm: by `wanted` if that applies, else as selection sees fit.
// Name the job first, since g++ 12 mishandles braces inside co_await.
template <typename Job>
Task stage(View view, const Job& job, const Choice* wanted = nullptr) {
    return view.subteam().choose(shape_of(view, job), true, wanted).start(view, job);
}

}  // namespace methane::coll
