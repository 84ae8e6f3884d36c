#include "tools/info/decision.hpp"

#include <algorithm>

#include "coll/algorithms/engines/cuts.hpp"
#include "coll/selection/catalog.hpp"

namespace methane::info {
namespace {

using coll::Collective;
using coll::Fact;
using Place = coll::Stage::Place;
using Size = coll::Stage::Size;

Count rounded_up(Count whole, Count parts) { return (whole + parts - 1) / parts; }

int members_of_first_node(const Question& call) { return int(rounded_up(call.ranks, call.nodes)); }

coll::Shape shape_for(const Question& call) {
    coll::Shape shape = typical_shape(call.collective, call.ranks, call.nodes, call.bytes, call.crowded);
    const bool reduces = coll::reductions.contains(call.collective);
    const Fact lacking = only_if(call.cyclic && shape.has(Fact::two_levels), Fact::consecutive_nodes) |
                         only_if(reduces && !call.commutative, Fact::commutative | Fact::predefined_op) |
                         only_if(call.form != coll::Form::blocking, Fact::blocking);
    shape.facts = (shape.facts & ~lacking) | only_if(call.form == coll::Form::persistent, Fact::persistent);
    return shape;
}

Count bytes_of_first_segment(const Question& call, Count most_bytes) {
    const Count element = coll::reductions.contains(call.collective) ? 8 : 1;
    const coll::basic::Segments segments(rounded_up(call.bytes, element), element, most_bytes);
    return std::min(call.bytes, segments.longest() * element);
}

Count bytes_of_stage(const Question& call, const coll::Parameters& parameters, Size size) {
    const Count bytes = parameters.segment ? bytes_of_first_segment(call, parameters.segment) : call.bytes;
    const int members = members_of_first_node(call);
    switch (size) {
        case Size::times_ranks: return bytes * call.ranks;
        case Size::times_members: return bytes * members;
        case Size::times_mean_members: return rounded_up(bytes * call.ranks, call.nodes);
        case Size::times_nodes: return bytes * call.nodes;
        case Size::over_ranks: return rounded_up(bytes, call.ranks);
        case Size::over_members: return rounded_up(bytes, members);
        case Size::over_ways: return 8 * rounded_up(rounded_up(bytes, 8), std::min(parameters.ways, members));
        case Size::one_byte: return 1;
        case Size::same: break;
    }
    return bytes;
}

Collective with_varying_blocks(Collective collective) {
    switch (collective) {
        case Collective::gather: return Collective::gatherv;
        case Collective::scatter: return Collective::scatterv;
        case Collective::allgather: return Collective::allgatherv;
        default: return collective;
    }
}

Question stage_of(const Question& call, const coll::Choice& choice, const coll::Stage& layout) {
    Question stage = call;
    stage.collective = layout.collective;
    stage.bytes = bytes_of_stage(call, choice.parameters, layout.size);
    if (stage.collective == Collective::scan) stage.collective = call.collective;  // it may be an exscan
    if (layout.place == Place::node || layout.place == Place::later_node) {
        stage.ranks = members_of_first_node(call);
        stage.nodes = 1;
    } else if (layout.place == Place::across) {
        stage.ranks = call.nodes;
    }
    if (!is_regular(call.collective) || (layout.place == Place::across && call.ranks % call.nodes != 0))
        stage.collective = with_varying_blocks(stage.collective);
    return stage;
}

struct Role {
    std::string_view place = {};  // empty for the program's own call
    const coll::Choice* wanted = nullptr;
    Fact hidden = Fact::none;
};

coll::Explanation explain_stage(coll::Selector& selector, const coll::Shape& shape,
                                const coll::Choice* wanted) {
    if (wanted && &selector.choose(shape, true, wanted) == wanted) return {wanted, "the parentheses", {}};
    coll::Explanation why = selector.explain(shape, true);
    if (wanted)
        why.passed_over.insert(why.passed_over.begin(),
                               fmt::format("{}, from the parentheses: {}", text_of(*wanted),
                                           refusal(*wanted->algorithm, shape)));
    return why;
}

Decision decide(const Question& call, const Role& role) {
    coll::Shape shape = shape_for(call);
    coll::Selector selector(coll::Policy::of_process(), shape);
    shape.facts = shape.facts & ~role.hidden;
    Decision decision{
        shape,
        role.place,
        selector.bids(),
        role.place.empty() ? selector.explain(shape) : explain_stage(selector, shape, role.wanted),
        {}};

    const coll::Choice& choice = *decision.why.choice;
    const coll::Algorithm& algorithm = *choice.algorithm;
    if (choice.skips_empty && shape.bytes == 0) return decision;
    for (int index = 0; const coll::Stage& stage : algorithm.stages) {
        const Role part{place_text(stage.place), choice.parameters.stages[index++]};
        decision.stages.push_back(decide(stage_of(call, choice, stage), part));
    }
    // `flat` and `node` hand the whole call back to selection.
    if (algorithm.glue && std::empty(algorithm.stages)) {
        const Fact hidden = only_if(algorithm.name == "flat", Fact::two_levels | Fact::shared_memory);
        decision.stages.push_back(decide(call, {place_text(Place::same_ranks), nullptr, hidden}));
    }
    return decision;
}

}  // namespace

std::string_view place_text(Place place) {
    constexpr std::string_view names[] = {"on the same ranks", "within a node",
                                          "within each node but the first", "between nodes"};
    return names[static_cast<int>(place)];
}

Decision decide(const Question& question) { return decide(question, {}); }

}  // namespace methane::info
