#include "coll/selection/selector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/settings.hpp"
#include "coll/selection/catalog.hpp"

namespace methane::coll {
namespace {

constexpr Fact placement_facts = Fact::shared_memory | Fact::crowded | Fact::network | Fact::two_levels |
                                 Fact::equal_nodes | Fact::consecutive_nodes;

void describe(std::vector<std::string>& words, Interval interval, std::string_view unit) {
    if (interval == Interval{}) return;
    words.push_back(interval.most == INT64_MAX        ? fmt::format("{} or more {}", interval.least, unit)
                    : interval.least == interval.most ? fmt::format("{} {}", interval.least, unit)
                    : interval.least == 0             ? fmt::format("up to {} {}", interval.most, unit)
                                          : fmt::format("{} to {} {}", interval.least, interval.most, unit));
}

std::string conditions_text(const Rule& rule) {
    std::vector<std::string> words;
    describe(words, rule.ranks, "ranks");
    describe(words, rule.nodes, "nodes");
    describe(words, rule.bytes, "bytes");
    describe(words, rule.total_bytes, "bytes in all");
    for (const std::string_view fact : names_of(rule.when)) words.emplace_back(fact);
    for (const std::string_view fact : names_of(rule.unless)) words.push_back(fmt::format("not {}", fact));
    return words.empty() ? "" : fmt::format(" ({})", fmt::join(words, ", "));
}

std::string algorithm_lists(Collective collective) {
    std::vector<std::string_view> always, queried, glue;
    for (const Algorithm* row : algorithms_of(collective))
        (row->glue ? glue : conditions_of(*row).empty() ? always : queried).push_back(row->name);
    return fmt::format("always valid: {}; checked on each call: {}; glue: {}", fmt::join(always, " "),
                       fmt::join(queried, " "), fmt::join(glue, " "));
}

}  // namespace

Selector::Selector(const Policy& policy, const Shape& ranks, bool reports)
    : policy_(policy), ranks_(ranks), reports_(reports && verbose()) {
    if (reports_ && verbose(2))
        log_line("collectives on {} ranks, {} nodes: {}", ranks.ranks, ranks.nodes, bids());
}

// Without associativity a reduction is chosen as if each rank had a node to itself, wherever the ranks sit.
Shape Selector::visible_part(Shape shape) const {
    if (*policy_.values().associative || !reductions.contains(shape.collective)) return shape;
    shape.facts = shape.facts & ~placement_facts;
    shape.nodes = shape.ranks;
    return shape;
}

const std::vector<const Candidate*>& Selector::plan(Collective collective) {
    std::vector<const Candidate*>& plan = plans_[static_cast<int>(collective)];
    if (!plan.empty()) return plan;
    ranks_.collective = collective;
    const Shape ranks = visible_part(ranks_);
    const auto bid = [&](const Candidate* candidate) {
        return candidate->module ? policy_.bid(*candidate->module, ranks) : 0;
    };
    for (const Candidate& candidate : policy_.candidates(collective)) {
        if (candidate.rule.matches_ranks(ranks) && bid(&candidate)) plan.push_back(&candidate);
    }
    const auto precedence = [&](const Candidate* candidate) {
        return std::tuple(candidate->module ? Origin::module : candidate->origin, -*bid(candidate),
                          candidate);
    };
    std::sort(plan.begin(), plan.end(), [&](auto* a, auto* b) { return precedence(a) < precedence(b); });
    if (reports_ && verbose(2)) log_line("{}: {}", name_of(collective), algorithm_lists(collective));
    return plan;
}

const Candidate& Selector::pick(const Shape& shape, bool is_stage, std::vector<std::string>* passed_over) {
    const Shape visible = visible_part(shape);
    for (const Candidate* candidate : plan(shape.collective)) {
        const Algorithm& algorithm = *candidate->choice->algorithm;
        if (is_stage && (algorithm.glue || candidate->origin <= Origin::hint)) continue;
        if (!candidate->rule.matches(visible)) continue;
        const bool fits = applies(algorithm, visible);
        if (fits && (candidate->module || policy_.allows(algorithm))) return *candidate;
        if (!passed_over || candidate->origin == Origin::generic) continue;
        Shape with_board = visible;
        with_board.facts = visible.facts | (ranks_.facts & Fact::shared_memory);
        const std::string why = fits ? "its module does not support this thread level"
                                : applies(algorithm, shape)
                                    ? "it groups by placement, and associativity is off"
                                : applies(algorithm, with_board)
                                    ? "the ranks have no board in shared memory for this call: they take one "
                                      "after METHANE_COLL_SHM_DELAY short calls, if one is free"
                                    : refusal(algorithm, visible);
        passed_over->push_back(fmt::format("{}, from {}: {}", text_of(*candidate->choice),
                                           source_of(*candidate, shape.collective), why));
    }
    throw Error(ErrorClass::intern, "no algorithm applies to this {}", name_of(shape.collective));
}

const Choice& Selector::choose(const Shape& shape, bool is_stage, const Choice* wanted) {
    if (wanted && applies(*wanted->algorithm, visible_part(shape)) && policy_.allows(*wanted->algorithm))
        return *wanted;
    if (reports_) report(shape, is_stage, wanted);
    return *pick(shape, is_stage, nullptr).choice;
}

Explanation Selector::explain(const Shape& shape, bool is_stage) {
    Explanation explanation;
    const Candidate& winner = pick(shape, is_stage, &explanation.passed_over);
    explanation.choice = winner.choice;
    explanation.reason = source_of(winner, shape.collective) + conditions_text(winner.rule);
    return explanation;
}

std::string Selector::source_of(const Candidate& candidate, Collective collective) const {
    const std::string& setting = policy_.values().algorithms[static_cast<int>(collective)].name();
    switch (candidate.origin) {
        case Origin::setting: return setting;
        case Origin::hint: return "the info key " + lower_case(setting);
        case Origin::check: return settings().check.name();
        case Origin::tuning_file:
            return fmt::format("line {} of {}", candidate.line, *settings().tuning_file);
        case Origin::rule_set: return fmt::format("the rule set {}", *policy_.values().rules);
        case Origin::crossover: return "the crossover settings";
        case Origin::module: return fmt::format("a rule of the {} module", candidate.module->name);
        case Origin::generic: break;
    }
    return "the generic rules";
}

std::string Selector::bids() const {
    std::vector<std::string> offers;
    for (const Module& module : modules()) {
        const std::optional<int> bid = policy_.bid(module, ranks_);
        offers.push_back(bid ? fmt::format("{} bids {}", module.name, *bid)
                             : fmt::format("{} declines", module.name));
    }
    return fmt::format("{}", fmt::join(offers, ", "));
}

// Each outcome is told once, with the first size that led to it.
void Selector::report(const Shape& shape, bool is_stage, const Choice* refused) {
    Explanation why = explain(shape, is_stage);
    if (refused)
        why.passed_over.push_back(fmt::format("{}, named for the stage: {}", text_of(*refused),
                                              refusal(*refused->algorithm, visible_part(shape))));
    std::string outcome = fmt::format("{}, from {}", text_of(*why.choice), why.reason);
    for (const std::string& loser : why.passed_over) outcome += "; not " + loser;
    const std::string call = fmt::format("{}{}", name_of(shape.collective), is_stage ? " stage" : "");
    if (std::find(reported_.begin(), reported_.end(), call + outcome) != reported_.end()) return;
    reported_.push_back(call + outcome);
    log_line("{} of {} bytes on {} ranks, {} nodes: {}", call, shape.bytes, shape.ranks, shape.nodes,
             outcome);
}

Shape typical_shape(Collective collective, int ranks, int nodes, Count bytes, bool crowded) {
    if (nodes < 1 || nodes > ranks)
        throw Error(ErrorClass::arg, "{} ranks cannot fill {} nodes", ranks, nodes);
    std::vector<int> labels(ranks);
    for (int rank = 0; rank < ranks; ++rank) labels[rank] = static_cast<int>(Count{rank} * nodes / ranks);
    const Fact of_ranks = Subteam::facts_of(Placement(labels), {*settings().shm, crowded, true});
    const Fact of_call = only_if(is_regular(collective), Fact::regular) | Fact::commutative |
                         Fact::predefined_op | Fact::separate_buffers | Fact::blocking;
    const bool sized = collective != Collective::barrier && !has_private_blocks(collective);
    return {collective, of_ranks | of_call, ranks, nodes, sized ? bytes : 0};
}

Explanation explain(const Shape& shape) { return Selector(Policy::of_process(), shape).explain(shape); }

}  // namespace methane::coll
