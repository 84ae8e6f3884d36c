#include "coll/selection/tuning_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/descriptor.hpp"
#include "coll/selection/catalog.hpp"

namespace methane::coll {
namespace {

using Json = nlohmann::json;

constexpr std::size_t largest_file = 16 * mebibyte;
constexpr int deepest_nesting = 32;

constexpr std::pair<std::string_view, Interval Rule::*> intervals[] = {{"ranks", &Rule::ranks},
                                                                       {"nodes", &Rule::nodes},
                                                                       {"bytes", &Rule::bytes},
                                                                       {"total_bytes", &Rule::total_bytes}};
constexpr std::pair<std::string_view, Fact Rule::*> fact_lists[] = {{"when", &Rule::when},
                                                                    {"unless", &Rule::unless}};

std::string word_in(const Json& value, std::string_view key) {
    if (!value.is_string())
        throw Error(ErrorClass::arg, "\"{}\" takes a name in quotes, not {}", key, value.dump());
    return value.get<std::string>();
}

// Scripts also write whole numbers as 4096.0 or 1e6.
bool is_size(const Json& value) {
    if (!value.is_number_float()) return value.is_number_unsigned() && value.get<Count>() >= 0;
    const double number = value.get<double>();
    return number >= 0 && number < 0x1p63 && number == std::floor(number);
}

Interval interval_in(const Json& value, std::string_view key) {
    if (value.is_array() && value.size() == 2 && is_size(value[0]) &&
        (value[1].is_null() || is_size(value[1]))) {
        const Interval interval{value[0].get<Count>(),
                                value[1].is_null() ? INT64_MAX : value[1].get<Count>()};
        if (interval.least <= interval.most) return interval;
    }
    throw Error(ErrorClass::arg,
                "\"{}\" takes [least, most], two whole numbers in order or null for no most, not {}", key,
                value.dump());
}

void set_condition(Rule& rule, const std::string& key, const Json& value) {
    for (const auto& [name, interval] : intervals) {
        if (key != name) continue;
        rule.*interval = interval_in(value, key);
        return;
    }
    for (const auto& [name, facts] : fact_lists) {
        if (key != name) continue;
        if (!value.is_array())
            throw Error(ErrorClass::arg, "\"{}\" takes a list of facts, not {}", key, value.dump());
        for (const Json& fact : value) rule.*facts = rule.*facts | parse_fact(word_in(fact, key));
        return;
    }
    throw Error(ErrorClass::arg,
                "a rule has no \"{}\"; it has collective, algorithm, ranks, nodes, bytes, total_bytes, when "
                "and unless",
                key);
}

// Parsed JSON forgets where things were, so the reader notes the line of each key as the parser passes it.
class Reader {
public:
    explicit Reader(const std::string& text) : text_(text), stream_(text) {}

    int line() const { return line_; }  // of what was read last

    std::vector<TunedRule> read() {
        const Json file = parse();
        line_ = file_lines_.start;
        const Json& version = member(file, file_lines_, "version");
        if (!version.is_number())
            throw Error(ErrorClass::arg, "\"version\" takes a number without quotes, not {}", version.dump());
        if (version != tuning_file_version)
            throw Error(
                ErrorClass::arg,
                "this is version {} of the format, but Methane reads version {}; run methane-tune again",
                version.dump(), tuning_file_version);
        const Json& list = member(file, file_lines_, "rules");
        if (!list.is_array())
            throw Error(ErrorClass::arg, "\"rules\" takes a list, not {}", list.type_name());
        std::vector<TunedRule> rules;
        for (const Json& rule : list) rules.push_back(read_rule(rule, rule_lines_.at(rules.size())));
        return rules;
    }

private:
    struct Lines {
        int start = 1;
        std::map<std::string, int> of_key = {};
    };

    Json parse() {
        try {
            return Json::parse(stream_, [this](int depth, Json::parse_event_t event, const Json& parsed) {
                note(depth, event, parsed);
                return true;
            });
        } catch (const Json::exception& failure) {
            follow_parser();
            const std::string_view sentence = failure.what();  // it starts with a code and a position
            const std::size_t colon = sentence.find(": ");
            throw Error(ErrorClass::arg, "this is not JSON: {}",
                        sentence.substr(colon == sentence.npos ? 0 : colon + 2));
        }
    }

    // The parser may have read one character past its token, which does not count.
    void follow_parser() {
        const std::size_t consumed = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        for (; counted_ + 1 < consumed; ++counted_) line_ += text_[counted_] == '\n';
    }

    void note(int depth, Json::parse_event_t event, const Json& parsed) {
        using Event = Json::parse_event_t;
        follow_parser();
        if (depth > deepest_nesting)
            throw Error(ErrorClass::arg, "values nest more than {} deep", deepest_nesting);
        if (event == Event::key && depth == 1) {
            in_rules_ = parsed == "rules";
            note_key(file_lines_, parsed);
        } else if (in_rules_ && depth == 2 &&
                   (event == Event::object_start || event == Event::array_start || event == Event::value)) {
            rule_lines_.push_back({line_});
        } else if (in_rules_ && depth == 3 && event == Event::key) {
            note_key(rule_lines_.back(), parsed);
        }
    }

    void note_key(Lines& lines, const Json& key) const {
        if (!lines.of_key.emplace(key, line_).second)
            throw Error(ErrorClass::arg, "{} appears twice", key.dump());
    }

    const Json& member(const Json& object, const Lines& lines, const std::string& key) {
        line_ = lines.start;
        if (!object.is_object() || !object.contains(key))
            throw Error(ErrorClass::arg, "an object with \"{}\" belongs here", key);
        line_ = lines.of_key.at(key);
        return object[key];
    }

    TunedRule read_rule(const Json& object, const Lines& lines) {
        const Collective collective =
            parse_collective(word_in(member(object, lines, "collective"), "collective"));
        const Choice& choice =
            parse_choice(collective, word_in(member(object, lines, "algorithm"), "algorithm"));
        TunedRule tuned{.collective = collective, .choice = &choice, .line = lines.start};
        for (const auto& [key, line] : lines.of_key) {
            line_ = line;
            if (key != "collective" && key != "algorithm") set_condition(tuned.rule, key, object[key]);
        }
        return tuned;
    }

    const std::string& text_;
    std::istringstream stream_;
    std::size_t counted_ = 0;
    int line_ = 1;
    bool in_rules_ = false;
    Lines file_lines_;
    std::vector<Lines> rule_lines_;
};

}  // namespace

std::vector<TunedRule> parse_tuning(const std::string& text, const std::string& path) {
    Reader reader(text);
    try {
        return reader.read();
    } catch (const Error& error) {
        throw Error(ErrorClass::arg, "{}, line {}: {}", path, reader.line(), error.what());
    }
}

std::vector<TunedRule> read_tuning_file(const std::string& path) {
    const std::string action = "read the tuning file " + path;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC), action);
    std::string text;
    std::array<char, 16 * kibibyte> chunk;
    while (const ssize_t size = check_system(::read(file.get(), chunk.data(), chunk.size()), action)) {
        text.append(chunk.data(), size);
        if (text.size() > largest_file)
            throw Error(ErrorClass::arg, "{} is too large for a tuning file; the limit is {} bytes", path,
                        largest_file);
    }
    return parse_tuning(text, path);
}

std::string tuning_text(const std::vector<TunedRule>& rules) {
    std::vector<std::string> lines;
    for (const TunedRule& tuned : rules) {
        std::string line = fmt::format(R"(    {{"collective": "{}", "algorithm": "{}")",
                                       name_of(tuned.collective), text_of(*tuned.choice));
        for (const auto& [name, member] : intervals) {
            const Interval interval = tuned.rule.*member;
            if (interval == Interval{}) continue;
            line += fmt::format(R"(, "{}": [{}, {}])", name, interval.least,
                                interval.most == INT64_MAX ? "null" : std::to_string(interval.most));
        }
        for (const auto& [name, member] : fact_lists) {
            if (tuned.rule.*member == Fact::none) continue;
            line +=
                fmt::format(R"(, "{}": ["{}"])", name, fmt::join(names_of(tuned.rule.*member), R"(", ")"));
        }
        lines.push_back(line + "}");
    }
    return fmt::format("{{\n  \"version\": {},\n  \"rules\": [\n{}\n  ]\n}}\n", tuning_file_version,
                       fmt::join(lines, ",\n"));
}

}  // namespace methane::coll
