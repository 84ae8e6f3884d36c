#include <fmt/format.h>

#include "base/text.hpp"
#include "coll/selection/catalog.hpp"
#include "netmod/loader.hpp"
#include "tools/info/formats.hpp"

namespace methane::info {
namespace {

std::string line(std::string_view name, std::string_view text) {
    return fmt::format("  {:<28} {}\n", name, text);
}

template <typename Items>
std::string detail(std::string_view label, const Items& items, std::string_view separator) {
    return items.empty() ? "" : line("", fmt::format("{}: {}", label, fmt::join(items, separator)));
}

std::string lines_of(const BuildOption& option) { return line(option.name, option.value); }

std::string lines_of(const std::string& netmod) {
    return fmt::format("  {}{}\n", netmod, netmod == netmod::built().front() ? " (the default)" : "");
}

std::string lines_of(const Setting* setting) {
    const auto shown = [](const std::string& value) { return value.empty() ? "not set" : value; };
    const std::string usual =
        setting->is_default() ? "" : " (default: " + shown(setting->default_text()) + ")";
    return line(setting->name(), shown(setting->text()) + usual) + line("", setting->description()) +
           line("", "takes: " + setting->valid_values());
}

std::string lines_of(const coll::Module* module) {
    return line(module->name, module->summary) +
           line("", fmt::format("version {}; thread levels {} to {}", module->version,
                                name_of(module->least_threads), name_of(module->most_threads)));
}

std::string lines_of(const coll::RuleSet* set) { return line(set->name, set->summary); }

std::string lines_of(const Row& row) {
    const coll::Algorithm& algorithm = *row.algorithm;
    return line(algorithm.name, fmt::format("{} [{}]", algorithm.summary, row.module)) +
           detail("parameters", row.parameters, ", ") + detail("stages", row.stages, ", ") +
           detail("needs", row.conditions, "; ") +
           (algorithm.unrepeatable ? line("", "results may differ from run to run") : "");
}

template <typename Entry>
void add_section(std::string& text, std::string_view title, const std::vector<Entry>& entries) {
    if (entries.empty()) return;
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", title);
    for (const Entry& entry : entries) text += lines_of(entry);
}

void add_decision(std::string& text, const Decision& decision, const std::string& heading,
                  const std::string& indent) {
    const coll::Shape& shape = decision.shape;
    text += fmt::format("{}{}{}{} on {}, {}: {}\n", indent, heading, coll::name_of(shape.collective),
                        shape.bytes > 0 ? " of " + counted(shape.bytes, "byte") : "",
                        counted(shape.ranks, "rank"), counted(shape.nodes, "node"),
                        text_of(*decision.why.choice));
    const auto add = [&](std::string_view label, std::string_view value) {
        text += fmt::format("{}  {:<6} {}\n", indent, label, value);
    };
    add("what", decision.why.choice->algorithm->summary);
    add("from", decision.why.reason);
    for (const std::string& loser : decision.why.passed_over) add("not", loser);
    add("bids", decision.bids);
    if (heading.empty()) add("facts", fmt::format("{}", fmt::join(names_of(shape.facts), ", ")));
    for (int number = 1; const Decision& stage : decision.stages)
        add_decision(text += '\n', stage, fmt::format("Stage {}, {}: ", number++, stage.place),
                     indent + "  ");
}

}  // namespace

std::string as_text(const Inventory& inventory) {
    std::string text;
    add_section(text, "Methane", inventory.build);
    add_section(text, "Netmods", inventory.netmods);
    add_section(text, "Settings", inventory.settings);
    add_section(text, "Modules of collectives", inventory.modules);
    add_section(text, "Rule sets", inventory.rule_sets);
    for (const CollectiveRows& entry : inventory.collectives)
        add_section(text, fmt::format("Algorithms of {}", coll::name_of(entry.collective)), entry.rows);
    return text;
}

std::string as_text(const Decision& decision) {
    std::string text;
    add_decision(text, decision, "", "");
    return text;
}

}  // namespace methane::info
