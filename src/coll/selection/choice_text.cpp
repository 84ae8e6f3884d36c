// Choices as text: "node_leaders:segment=64K(binomial:radix=4,ring,auto)".
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/setting.hpp"
#include "coll/schedules/ranks.hpp"
#include "coll/selection/catalog.hpp"
#include "coll/selection/module.hpp"

namespace methane::coll {
namespace {

constexpr std::size_t longest_text = 1024;  // it also bounds the nesting

struct NumberParameter {
    std::string_view name;
    Number format;
    Count (*get)(const Parameters&);
    void (*set)(Parameters&, Count);
};

template <auto member>
constexpr NumberParameter number_parameter(std::string_view name, Number format) {
    using Value = std::remove_reference_t<decltype(Parameters{}.*member)>;
    return {name, format, [](const Parameters& all) -> Count { return all.*member; },
            [](Parameters& all, Count value) { all.*member = static_cast<Value>(value); }};
}

constexpr NumberParameter number_parameters[] = {
    number_parameter<&Parameters::radix>("radix", {2, largest_radix}),
    number_parameter<&Parameters::segment>("segment", {1, INT64_MAX}),
    number_parameter<&Parameters::window>("window", {1, 65536}),
    number_parameter<&Parameters::ways>("ways", {1, largest_radix}),
};

std::string number_text(Count value) {
    if (value == unlimited) return "unlimited";
    if (value % mebibyte == 0) return fmt::format("{}M", value / mebibyte);
    if (value % kibibyte == 0) return fmt::format("{}K", value / kibibyte);
    return std::to_string(value);
}

std::span<const std::string_view> variants_of(const Algorithm& algorithm) {
    return {algorithm.variants.begin(), std::find(algorithm.variants.begin(), algorithm.variants.end(), "")};
}

// Separators inside parentheses do not count.
std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    for (std::size_t at = 0, depth = 0; at < text.size(); ++at) {
        depth += (text[at] == '(') - (text[at] == ')');
        if (text[at] != separator || depth != 0) continue;
        parts.push_back(trimmed(text.substr(start, at - start)));
        start = at + 1;
    }
    parts.push_back(trimmed(text.substr(start)));
    return parts;
}

const Algorithm& find_algorithm(Collective collective, std::string_view name) {
    std::vector<std::string_view> names;
    for (const Algorithm* row : algorithms_of(collective)) {
        if (row->name == name) return *row;
        names.push_back(row->name);
    }
    throw Error(ErrorClass::arg, "{} has no algorithm named \"{}\"; it has {}", name_of(collective), name,
                fmt::format("{}", fmt::join(names, ", ")));
}

void set_parameter(const Algorithm& algorithm, Parameters& parameters, std::string_view assignment) {
    const std::size_t sign = std::min(assignment.find('='), assignment.size());
    const std::string_view name = trimmed(assignment.substr(0, sign));
    const std::string_view text = trimmed(assignment.substr(std::min(sign + 1, assignment.size())));
    const auto refuse = [&](const std::string& valid) {
        return Error(ErrorClass::arg, "the {} of {} cannot be \"{}\"; it takes {}", name, algorithm.name,
                     text, valid);
    };
    for (const NumberParameter& parameter : number_parameters) {
        if (parameter.name != name || parameter.get(algorithm.defaults) == 0) continue;
        const auto value =
            name == "segment" && text == "unlimited" ? unlimited : parameter.format.parse(text);
        if (!value) throw refuse(parameter.format.valid_values());
        return parameter.set(parameters, std::min(*value, unlimited));
    }
    if (const auto variants = variants_of(algorithm); name == "variant" && !variants.empty()) {
        const auto found = std::find(variants.begin(), variants.end(), text);
        if (found == variants.end()) throw refuse(fmt::format("one of {}", fmt::join(variants, ", ")));
        parameters.variant = static_cast<int>(found - variants.begin());
        return;
    }
    const std::string taken = fmt::format("{}", fmt::join(parameters_of(algorithm), ", "));
    throw Error(ErrorClass::arg, "{} has no parameter \"{}\"; it takes {}", algorithm.name, name,
                taken.empty() ? "none" : taken);
}

void set_stages(const Algorithm& algorithm, Parameters& parameters, std::string_view list) {
    if (!list.ends_with(')'))
        throw Error(ErrorClass::arg, "the stages of {} must end with \")\", and come last", algorithm.name);
    const std::vector<std::string_view> stages = split(list.substr(1, list.size() - 2), ',');
    if (stages.size() != algorithm.stages.size()) {
        std::vector<std::string_view> names;
        for (const Stage& stage : algorithm.stages) names.push_back(name_of(stage.collective));
        throw Error(ErrorClass::arg, "{} has {} stages ({}), not {}", algorithm.name, names.size(),
                    fmt::format("{}", fmt::join(names, ", ")), stages.size());
    }
    for (std::size_t index = 0; index < stages.size(); ++index) {
        if (stages[index] != "auto")
            parameters.stages[index] =
                &parse_choice(std::data(algorithm.stages)[index].collective, stages[index]);
    }
}

// Calls and requests point at choices, so each lasts as long as the process.
struct Choices {
    std::mutex mutex;
    std::array<std::map<std::string, Choice>, collective_count> by_text;
};

Choices& choices() {
    static auto* const instance = new Choices;
    return *instance;
}

}  // namespace

const Choice& parse_choice(Collective collective, std::string_view text) {
    if (text.size() > longest_text)
        throw Error(ErrorClass::arg, "an algorithm is named by at most {} characters, not {}", longest_text,
                    text.size());
    const std::string lower = lower_case(trimmed(text));
    const std::string_view whole = lower, head = whole.substr(0, whole.find('('));
    const std::vector<std::string_view> words = split(head, ':');
    const Algorithm& algorithm = find_algorithm(collective, words.front());
    Choice parsed{&algorithm, algorithm.defaults};
    for (std::size_t index = 1; index < words.size(); ++index)
        set_parameter(algorithm, parsed.parameters, words[index]);
    if (head.size() < whole.size()) set_stages(algorithm, parsed.parameters, whole.substr(head.size()));

    // Elsewhere zero bytes can mean that the size is unknown.
    const bool is_sized = collective == Collective::bcast || reductions.contains(collective);
    const bool skips_empty =
        module_of(algorithm).skips_empty && is_sized && !includes(algorithm.needs, Fact::inter);
    const std::lock_guard guard(choices().mutex);
    auto& known = choices().by_text[static_cast<int>(collective)];
    const auto [entry, is_new] = known.try_emplace(text_of(parsed));
    Choice& choice = entry->second;
    if (is_new) {
        choice.algorithm = &algorithm;
        choice.parameters = parsed.parameters;
        choice.skips_empty = skips_empty;
    }
    return choice;
}

std::string text_of(const Choice& choice) {
    const Algorithm& algorithm = *choice.algorithm;
    const Parameters& parameters = choice.parameters;
    std::string text(algorithm.name);
    for (const NumberParameter& parameter : number_parameters) {
        if (parameter.get(parameters) != parameter.get(algorithm.defaults))
            text += fmt::format(":{}={}", parameter.name, number_text(parameter.get(parameters)));
    }
    if (parameters.variant != algorithm.defaults.variant)
        text += fmt::format(":variant={}", algorithm.variants[parameters.variant]);
    if (parameters.stages == algorithm.defaults.stages) return text;
    std::vector<std::string> stages;
    for (const Choice* stage : std::span(parameters.stages).first(algorithm.stages.size()))
        stages.push_back(stage ? text_of(*stage) : "auto");
    return fmt::format("{}({})", text, fmt::join(stages, ","));
}

std::vector<std::string> parameters_of(const Algorithm& algorithm) {
    std::vector<std::string> taken;
    for (const NumberParameter& parameter : number_parameters) {
        if (const Count value = parameter.get(algorithm.defaults))
            taken.push_back(fmt::format("{}={}", parameter.name, number_text(value)));
    }
    if (const auto variants = variants_of(algorithm); !variants.empty())
        taken.push_back(fmt::format("variant={}", fmt::join(variants, "|")));
    return taken;
}

std::uint64_t runs_of(Collective collective, const Algorithm& algorithm) {
    const std::lock_guard guard(choices().mutex);
    std::uint64_t runs = 0;
    for (const auto& [text, choice] : choices().by_text[static_cast<int>(collective)]) {
        if (choice.algorithm == &algorithm) runs += choice.runs.total();
    }
    return runs;
}

}  // namespace methane::coll
