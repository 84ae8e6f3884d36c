#include <nlohmann/json.hpp>

#include "coll/selection/catalog.hpp"
#include "tools/info/formats.hpp"

namespace methane::info {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Setting* setting) {
    return {{"name", setting->name()},
            {"value", setting->text()},
            {"default", setting->default_text()},
            {"takes", setting->valid_values()},
            {"description", setting->description()}};
}

Json json_of(const coll::Module* module) {
    return {{"name", module->name},
            {"description", module->summary},
            {"version", module->version},
            {"least_thread_level", name_of(module->least_threads)},
            {"most_thread_level", name_of(module->most_threads)}};
}

Json json_of(const coll::RuleSet* set) { return {{"name", set->name}, {"description", set->summary}}; }

Json json_of(const Row& row) {
    return {{"name", row.algorithm->name}, {"description", row.algorithm->summary},
            {"module", row.module},        {"parameters", row.parameters},
            {"stages", row.stages},        {"conditions", row.conditions},
            {"glue", row.algorithm->glue}, {"repeatable", !row.algorithm->unrepeatable}};
}

Json json_of(const Decision& decision);

template <typename Entry>
Json list_of(const std::vector<Entry>& entries) {
    Json list = Json::array();
    for (const Entry& entry : entries) list.push_back(json_of(entry));
    return list;
}

Json json_of(const Decision& decision) {
    const coll::Shape& shape = decision.shape;
    Json json = {{"collective", coll::name_of(shape.collective)},
                 {"ranks", shape.ranks},
                 {"nodes", shape.nodes},
                 {"bytes", shape.bytes},
                 {"facts", names_of(shape.facts)},
                 {"algorithm", text_of(*decision.why.choice)},
                 {"description", decision.why.choice->algorithm->summary},
                 {"reason", decision.why.reason},
                 {"passed_over", decision.why.passed_over},
                 {"bids", decision.bids}};
    if (!decision.place.empty()) json["place"] = decision.place;
    json["stages"] = list_of(decision.stages);
    return json;
}

// A path in a setting need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string as_json(const Inventory& inventory) {
    Json build = Json::object(), algorithms = Json::object();
    for (const BuildOption& option : inventory.build) build[option.name] = option.value;
    for (const CollectiveRows& entry : inventory.collectives)
        algorithms[std::string(coll::name_of(entry.collective))] = list_of(entry.rows);
    return dump({{"build", build},
                 {"netmods", inventory.netmods},
                 {"settings", list_of(inventory.settings)},
                 {"modules", list_of(inventory.modules)},
                 {"rule_sets", list_of(inventory.rule_sets)},
                 {"algorithms", algorithms}});
}

std::string as_json(const Decision& decision) { return dump(json_of(decision)); }

}  // namespace methane::info
