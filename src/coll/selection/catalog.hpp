// The names of collectives, facts and rows. Nothing here needs a running job.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "coll/algorithm.hpp"

namespace methane::coll {

struct Module;

constexpr std::array<Collective, collective_count> all_collectives() {
    std::array<Collective, collective_count> all{};
    for (int index = 0; index < collective_count; ++index) all[index] = Collective(index);
    return all;
}

// In the order of the modules and their tables.
std::vector<const Algorithm*> algorithms_of(Collective collective);
std::vector<const Algorithm*> algorithms_of(Collective collective, const Module& module);

// The parsers ignore case, and throw ErrorClass::arg with a sentence that lists what is valid.
Collective parse_collective(std::string_view name);
Fact parse_fact(std::string_view name);
std::vector<std::string_view> names_of(Fact facts);

// Reads "name:parameter=value(stage,stage)". Equal choices are one object.
const Choice& parse_choice(Collective collective, std::string_view text);
// The reverse; it leaves out parameters that have their defaults.
std::string text_of(const Choice& choice);
// The parameters that a row takes, with their defaults: "radix=2", "variant=chain|scatter".
std::vector<std::string> parameters_of(const Algorithm& algorithm);
// How often this process has started a row for a collective, with any parameters and also as a stage.
std::uint64_t runs_of(Collective collective, const Algorithm& algorithm);

bool applies(const Algorithm& algorithm, const Shape& shape);
// For a row that does not apply: "it needs a commutative op".
std::string refusal(const Algorithm& algorithm, const Shape& shape);
// All that a row needs, each completing "it needs ...". Empty for one that is always valid.
std::vector<std::string> conditions_of(const Algorithm& algorithm);

}  // namespace methane::coll
