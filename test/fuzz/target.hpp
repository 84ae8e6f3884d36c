// A target gives one input to a parser. The parser may refuse it with an Error; anything else is a finding.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace methane::fuzz {

struct Target {
    std::string_view name;
    void (*run)(std::string_view input);
    std::vector<std::string> seeds;  // valid inputs to start from
};

std::vector<Target> text_targets();
std::vector<Target> wire_targets();
Target datatype_target();

inline void require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "it is not true that %s\n", what);
    std::abort();
}

inline std::string_view take_bytes(std::string_view& input, std::size_t most) {
    const std::string_view bytes = input.substr(0, most);
    input.remove_prefix(bytes.size());
    return bytes;
}

// Past the input's end there are zeroes.
template <typename Number>
Number take(std::string_view& input) {
    Number number{};
    take_bytes(input, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
}

}  // namespace methane::fuzz
