// What a build of Methane offers.
#pragma once

#include <string>
#include <vector>

#include "base/setting.hpp"
#include "coll/selection/module.hpp"

namespace methane::info {

struct BuildOption {
    std::string name, value;
};

struct Row {
    const coll::Algorithm* algorithm;
    std::string_view module;
    std::vector<std::string> parameters, conditions;
    std::vector<std::string_view> stages;
};

struct CollectiveRows {
    coll::Collective collective;
    std::vector<Row> rows;
};

struct Inventory {
    std::vector<BuildOption> build;
    std::vector<std::string> netmods;  // the first is the default
    std::vector<const Setting*> settings;
    std::vector<const coll::Module*> modules;
    std::vector<const coll::RuleSet*> rule_sets;
    std::vector<CollectiveRows> collectives;
};

Inventory take_inventory();

// Keeps the entries that have the word, in any letter case. The name of a collective keeps just its
// algorithms and its setting. Returns whether anything is left.
bool narrow(Inventory& inventory, std::string_view word);

std::string_view name_of(ThreadLevel level);

}  // namespace methane::info
