// The one kind of row: flat algorithms, glue, compositions, node and netmod collectives, and plug-ins.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "base/spread_count.hpp"
#include "coll/job_data.hpp"
#include "coll/task.hpp"
#include "coll/view.hpp"

namespace methane::coll {

inline constexpr Count unlimited = Count{1} << 60;
inline constexpr int most_stages = 4;

// Written after a name: "binomial:radix=4:segment=8K". A row takes those for which it gives a default.
struct Parameters {
    int radix = 0;      // from 2 to largest_radix; it may exceed the number of ranks
    Count segment = 0;  // in bytes, from 1 up, or `unlimited`
    int window = 0;     // messages in flight, from 1 up
    int ways = 0;       // chains, dimensions or leaders, from 1 to largest_radix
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

struct CallId;

// Makes a whole call of any form without a Call or a Task, and waits only briefly. If it returns false, the
// row itself is run, and goes on from where the shortcut stopped. It is tried only for a call that has its
// turn. Other ranks may run the row meanwhile.
template <typename Job>
using Shortcut = bool (*)(Subteam& ranks, const Job& job, const Parameters& parameters, const CallId& call);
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

// A collective that a row runs with stage(). `methane-info --explain` foresees it by its place and size.
struct Stage {
    enum class Place { same_ranks, node, later_node, across };
    // In terms of the call's bytes, or of one segment's if the row is pipelined.
    enum class Size {
        same,
        times_ranks,
        times_members,
        times_mean_members,
        times_nodes,
        over_ranks,
        over_members,
        over_ways,
        one_byte
    };

    Collective collective;
    Size size = Size::same;
    Place place = Place::same_ranks;
};
constexpr Stage within_node(Collective collective, Stage::Size size = {}) {
    return {collective, size, Stage::Place::node};
}
constexpr Stage between_nodes(Collective collective, Stage::Size size = {}) {
    return {collective, size, Stage::Place::across};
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
    std::array<std::string_view, 4> variants = {};  // by name; the first is the default
    std::initializer_list<Stage> stages = {};       // in the order of Parameters::stages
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
    mutable SpreadCount runs = {};

    template <typename Job>
    Task start(View view, const Job& job) const {
        runs.raise();
        return (*std::get_if<Run<Job>>(&algorithm->run))(view, job, parameters);
    }
    template <typename Job>
    [[gnu::flatten]] bool try_shortcut(Subteam& ranks, const Job& job, const CallId& call) const {
        const auto* shortcut = std::get_if<Shortcut<Job>>(&algorithm->shortcut);
        if (!shortcut || !(*shortcut)(ranks, job, parameters, call)) return false;
        runs.raise();
        return true;
    }
};

template <typename Job>
[[gnu::always_inline]] inline Shape shape_of(const Subteam& ranks, Form form, const Job& job) {
    Shape shape{.collective = job.collective, .ranks = ranks.size(), .nodes = ranks.placement().nodes()};
    bool commutative = true, predefined_op = true, in_place = false;
    if constexpr (std::is_same_v<Job, Alltoall>) in_place = job.in_place;
    if (const CommonData data = ranks.remote_size() == 0 ? common_data(ranks, job) : CommonData{}) {
        shape.bytes = data.bytes();
        if (job.collective == Collective::allgatherv)
            shape.bytes = (shape.bytes + shape.ranks - 1) / shape.ranks;
        if constexpr (requires { job.op; }) {
            commutative = job.op->is_commutative();
            predefined_op = !job.op->is_user_defined();
        }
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

// The same, by an algorithm that is chosen as if some facts did not hold.
template <typename Job>
Task stage_without(Fact facts, View view, const Job& job) {
    Shape shape = shape_of(view, job);
    shape.facts = shape.facts & ~facts;
    return view.subteam().choose(shape, true).start(view, job);
}

}  // namespace methane::coll
