#include "coll/selection/catalog.hpp"

#include <fmt/format.h>

#include "base/collective_settings.hpp"
#include "coll/selection/module.hpp"

namespace methane::coll {
namespace {

static_assert(collective_names.size() == collective_count);

struct FactName {
    Fact fact;
    std::string_view name, meaning;
};

constexpr FactName fact_names[] = {
    {Fact::inter, "inter", "an inter-communicator"},
    {Fact::power_of_two, "power_of_two", "a power-of-two number of ranks"},
    {Fact::even_size, "even_size", "an even number of ranks"},
    {Fact::shared_memory, "shared_memory", "ranks that all share memory"},
    {Fact::crowded, "crowded", "one node with more ranks than cores"},
    {Fact::network, "network", "ranks that talk through the netmod"},
    {Fact::two_levels, "two_levels", "several nodes, one of them with several ranks"},
    {Fact::equal_nodes, "equal_nodes", "the same number of ranks on each node"},
    {Fact::consecutive_nodes, "consecutive_nodes", "consecutive ranks on each node"},
    {Fact::regular, "regular", "blocks of one size"},
    {Fact::commutative, "commutative", "a commutative op"},
    {Fact::predefined_op, "predefined_op", "a predefined op"},
    {Fact::separate_buffers, "separate_buffers", "a call without MPI_IN_PLACE"},
    {Fact::blocking, "blocking", "a blocking call"},
    {Fact::persistent, "persistent", "a persistent call"},
};

bool serves(const Algorithm& algorithm, Collective collective) {
    if (includes(algorithm.needs, Fact::regular) && !is_regular(collective)) return false;
    return with_job_type(collective, [&]<typename Job>(std::type_identity<Job>) {
        return std::holds_alternative<Run<Job>>(algorithm.run);
    });
}

void add_meanings(std::vector<std::string>& conditions, Fact facts) {
    for (const FactName& entry : fact_names) {
        if (includes(facts, entry.fact)) conditions.emplace_back(entry.meaning);
    }
}

std::string size_condition(const Algorithm& algorithm) {
    return fmt::format("at most {} bytes", algorithm.most_bytes);
}

}  // namespace

std::string_view name_of(Collective collective) { return collective_names[static_cast<int>(collective)]; }

std::vector<const Algorithm*> algorithms_of(Collective collective, const Module& module) {
    std::vector<const Algorithm*> rows;
    for (const Table table : module.tables) {
        for (const Algorithm& row : table) {
            if (serves(row, collective) && row.only_for.contains(collective)) rows.push_back(&row);
        }
    }
    return rows;
}

std::vector<const Algorithm*> algorithms_of(Collective collective) {
    std::vector<const Algorithm*> rows;
    for (const Module& module : modules()) {
        const std::vector<const Algorithm*> more = algorithms_of(collective, module);
        rows.insert(rows.end(), more.begin(), more.end());
    }
    return rows;
}

Collective parse_collective(std::string_view name) {
    const std::string word = lower_case(trimmed(name));
    for (const Collective collective : all_collectives()) {
        if (name_of(collective) == word) return collective;
    }
    throw Error(ErrorClass::arg, "\"{}\" is not a collective; those are {}", name,
                fmt::format("{}", fmt::join(collective_names, ", ")));
}

Fact parse_fact(std::string_view name) {
    const std::string word = lower_case(trimmed(name));
    for (const FactName& entry : fact_names) {
        if (entry.name == word) return entry.fact;
    }
    throw Error(ErrorClass::arg, "\"{}\" is not a fact; those are {}", name,
                fmt::format("{}", fmt::join(names_of(~Fact::none), ", ")));
}

std::vector<std::string_view> names_of(Fact facts) {
    std::vector<std::string_view> names;
    for (const FactName& entry : fact_names) {
        if (includes(facts, entry.fact)) names.push_back(entry.name);
    }
    return names;
}

bool applies(const Algorithm& algorithm, const Shape& shape) {
    return shape.has(algorithm.needs) && algorithm.only_for.contains(shape.collective) &&
           includes(algorithm.needs, shape.facts & Fact::inter) && shape.bytes <= algorithm.most_bytes &&
           (!algorithm.applies || algorithm.applies(shape));
}

std::string refusal(const Algorithm& algorithm, const Shape& shape) {
    if (!includes(algorithm.needs, shape.facts & Fact::inter)) return "it needs an intra-communicator";
    if (!algorithm.only_for.contains(shape.collective))
        return fmt::format("it does not serve {}", name_of(shape.collective));
    std::vector<std::string> unmet;
    add_meanings(unmet, algorithm.needs & ~shape.facts);
    if (shape.bytes > algorithm.most_bytes) unmet.push_back(size_condition(algorithm));
    if (unmet.empty()) unmet.emplace_back(algorithm.condition);
    return fmt::format("it needs {}", fmt::join(unmet, ", and "));
}

std::vector<std::string> conditions_of(const Algorithm& algorithm) {
    std::vector<std::string> conditions;
    // A row that needs regular blocks is not listed for the other collectives at all.
    add_meanings(conditions, algorithm.needs & ~Fact::regular);
    if (algorithm.most_bytes != unlimited) conditions.push_back(size_condition(algorithm));
    if (algorithm.applies) conditions.emplace_back(algorithm.condition);
    return conditions;
}

}  // namespace methane::coll
