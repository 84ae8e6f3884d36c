// Every row of every module, by collective and name. Nothing here needs a running job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coll/algorithm.hpp"

namespace methane::coll {

// In the order of the modules and their tables.
std::vector<const Algorithm*> algorithms_of(Collective collective);

// Reads "name:parameter=value(stage,stage)", ignoring case. Equal choices are one object.
// Throws ErrorClass::arg with a sentence that lists what is valid.
const Choice& parse_choice(Collective collective, std::string_view text);
// The reverse; it leaves out parameters that have their defaults.
std::string text_of(const Choice& choice);

bool applies(const Algorithm& algorithm, const Shape& shape);
// For a row that does not apply: "it needs a commutative op".
std::string refusal(const Algorithm& algorithm, const Shape& shape);

}  // namespace methane::coll
