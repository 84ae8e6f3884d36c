#include "tools/options.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdio>

namespace methane::tools {

std::vector<std::string> read_options(int argc, char** argv, const std::vector<Option>& options) {
    constexpr int first_code = 256;  // above those of single letters
    std::vector<option> table;
    for (const Option& known : options) {
        const int code = std::string_view(known.name) == "help" ? 'h' : first_code + int(table.size());
        table.push_back(
            {known.name, known.value_name.empty() ? no_argument : required_argument, nullptr, code});
    }
    table.push_back({});

    for (int code = 0; (code = getopt_long(argc, argv, ":h", table.data(), nullptr)) != -1;) {
        const int meant = code == ':' || code == '?' ? optopt : code;
        const auto entry = std::find_if(table.begin(), table.end() - 1,
                                        [&](const option& each) { return each.val == meant; });
        if (!entry->name) {
            const std::string word = meant ? std::string{'-', char(meant)} : argv[optind - 1];
            throw Error(ErrorClass::arg, "{} is not an option; --help lists them", word);
        }
        const Option& given = options[entry - table.begin()];
        if (code == ':') throw Error(ErrorClass::arg, "--{} needs a value, {}", given.name, given.value_name);
        if (code == '?') throw Error(ErrorClass::arg, "--{} takes no value", given.name);
        try {
            given.use(optarg ? optarg : "");
        } catch (const Error& error) {
            throw Error(ErrorClass::arg, "--{}: {}", given.name, error.what());
        }
    }
    return {argv + optind, argv + argc};
}

std::string help_for(const std::vector<Option>& options) {
    std::string text;
    for (const Option& option : options)
        text +=
            fmt::format("  {:<24}{}\n", fmt::format("--{} {}", option.name, option.value_name), option.help);
    return text;
}

void print(const std::string& text) {
    check_system(std::fputs(text.c_str(), stdout), "write the output");
    check_system(std::fflush(stdout), "write the output");
}

}  // namespace methane::tools
