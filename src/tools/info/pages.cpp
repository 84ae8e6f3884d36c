#include <fmt/format.h>

#include <algorithm>

#include "coll/selection/catalog.hpp"
#include "tools/info/formats.hpp"

namespace methane::info {
namespace {

constexpr std::string_view notice =
    "<!-- Written by methane-info. Run maint/update-docs instead of editing. -->";

std::string table_row(std::initializer_list<std::string_view> cells) {
    std::string row = "|";
    for (const std::string_view cell : cells) {
        row += ' ';
        for (const char letter : cell) {
            if (letter == '|') row += '\\';
            row += letter;
        }
        row += " |";
    }
    return row + '\n';
}

std::string table_head(std::initializer_list<std::string_view> titles) {
    std::string head = table_row(titles) + '|';
    for (std::size_t column = 0; column < titles.size(); ++column) head += "---|";
    return head + '\n';
}

std::string code(std::string_view text) { return text.empty() ? "" : fmt::format("`{}`", text); }

std::string algorithm_row(const Row& row) {
    std::string description(row.algorithm->summary);
    if (!row.stages.empty()) description += fmt::format(". Stages: {}", fmt::join(row.stages, ", "));
    if (row.algorithm->unrepeatable) description += ". Results may differ from run to run";
    return table_row({code(row.algorithm->name), row.module, description,
                      row.parameters.empty() ? "" : fmt::format("`{}`", fmt::join(row.parameters, "`, `")),
                      fmt::format("{}", fmt::join(row.conditions, "; "))});
}

std::string algorithm_table(const std::vector<Row>& rows) {
    std::string table = table_head({"Name", "Module", "Description", "Parameters", "Needs"});
    for (const Row& row : rows) table += algorithm_row(row);
    return table;
}

bool has(const std::vector<Row>& rows, const Row& wanted) {
    return std::any_of(rows.begin(), rows.end(),
                       [&](const Row& row) { return row.algorithm == wanted.algorithm; });
}

// A collective whose rows all belong to an earlier one, as gatherv's do, just names them.
std::string algorithm_section(const CollectiveRows& entry, std::span<const CollectiveRows> earlier) {
    for (const CollectiveRows& other : earlier) {
        std::vector<std::string_view> shared;
        for (const Row& row : entry.rows) {
            if (has(other.rows, row)) shared.push_back(row.algorithm->name);
        }
        if (shared.size() == entry.rows.size())
            return fmt::format("These algorithms of [{0}](#{0}): `{1}`.\n", coll::name_of(other.collective),
                               fmt::join(shared, "`, `"));
    }
    return algorithm_table(entry.rows);
}

}  // namespace

std::string algorithms_page(const Inventory& inventory) {
    std::string page = fmt::format(R"(# Collective algorithms

{}

[Choosing and tuning collectives](collectives.md) says how to name one. In the costs, p is the number of ranks, n the
bytes, k the radix and m the number of segments. Parameters are shown with their defaults; the first variant
is the default.

## Modules

)",
                                   notice);
    page += table_head({"Module", "Description"});
    for (const coll::Module* module : inventory.modules)
        page += table_row({code(module->name), module->summary});
    page += "\n## Rule sets\n\n" + table_head({"`METHANE_COLL_RULES`", "Description"});
    for (const coll::RuleSet* set : inventory.rule_sets) page += table_row({code(set->name), set->summary});
    for (std::size_t index = 0; const CollectiveRows& entry : inventory.collectives)
        page += fmt::format("\n## {}\n\n{}", coll::name_of(entry.collective),
                            algorithm_section(entry, std::span(inventory.collectives).first(index++)));
    return page;
}

std::string settings_page(const Inventory& inventory) {
    std::string page = fmt::format(R"(# Settings

{}

Settings are environment variables, and also MPI_T control variables. An empty value leaves the default.
`methane-info settings` shows the values in force.

)",
                                   notice);
    page += table_head({"Setting", "Default", "Takes", "Meaning"});
    for (const Setting* setting : inventory.settings)
        page += table_row({code(setting->name()), code(setting->default_text()), setting->valid_values(),
                           setting->description()});
    return page;
}

}  // namespace methane::info
