#pragma once

#include <string>
#include <vector>

#include "coll/algorithm.hpp"
#include "coll/selection/rule.hpp"

namespace methane::coll {

inline constexpr int tuning_file_version = 1;

struct TunedRule {
    Collective collective;
    const Choice* choice;
    Rule rule{collective};
    int line = 0;
};

// These throw ErrorClass::arg with a sentence that starts "PATH, line N: ".
std::vector<TunedRule> read_tuning_file(const std::string& path);
std::vector<TunedRule> parse_tuning(const std::string& text, const std::string& path);

// The whole file, with one rule on each line.
std::string tuning_text(const std::vector<TunedRule>& rules);

}  // namespace methane::coll
