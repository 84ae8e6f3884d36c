// The command lines of methane-info and methane-tune.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/setting.hpp"

namespace methane::tools {

struct Option {
    const char* name;             // without its dashes
    std::string_view value_name;  // empty if it takes no value
    std::string_view help;
    std::function<void(std::string_view value)> use;
};

// Returns the words that belong to no option. An error that `use` throws gets the option's name in front.
std::vector<std::string> read_options(int argc, char** argv, const std::vector<Option>& options);
// A line for each.
std::string help_for(const std::vector<Option>& options);

template <typename Format>
typename Format::Value value_of(std::string_view text, const Format& format) {
    if (const auto value = format.parse(text)) return *value;
    throw Error(ErrorClass::arg, "\"{}\" is not {}", text, format.valid_values());
}

// Throws if it cannot, as on a full disk.
void print(const std::string& text);

}  // namespace methane::tools
