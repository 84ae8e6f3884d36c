#include "pmi/shell_words.hpp"

#include <fmt/core.h>

#include <cctype>

namespace methane::pmi {

std::string shell_quoted(std::string_view text) {
    std::string word = "'";
    for (const char character : text) word += character == '\'' ? R"('\'')" : std::string(1, character);
    return word + "'";
}

std::string shell_command(std::span<const std::string> words,
                          const std::map<std::string, std::string>& environment, std::string_view directory) {
    std::string line;
    if (!directory.empty()) line += fmt::format("cd -- {} && ", shell_quoted(directory));
    for (const auto& [name, value] : environment)
        line += fmt::format("export {} && ", shell_quoted(fmt::format("{}={}", name, value)));
    line += "exec";
    for (const std::string& word : words) line += ' ' + shell_quoted(word);
    return line;
}

// Odd bytes travel as octal escapes for printf. Hydra 5 and Slurm eat backslashes, so "@" stands in, which tr
// turns into the third letter of the range Z-]. Slurm also eats percent signs, so echo joins the pieces.
std::vector<std::string> plain_words_to_run(std::string_view script) {
    constexpr std::size_t bytes_per_piece = 160;  // escaped, it still fits in a PMI value
    const std::string joined = R"sh(echo${IFS}"$@"|tr${IFS}-d${IFS}"$IFS"|tr${IFS}">?@"${IFS}"Z-]")sh";
    std::vector<std::string> words = {"/bin/sh", "-c",
                                      R"sh(eval${IFS}"$(printf${IFS}"$()sh" + joined + R"sh()")")sh", "sh"};
    for (std::size_t start = 0; start < script.size(); start += bytes_per_piece) {
        std::string& piece = words.emplace_back();
        for (const unsigned char byte : script.substr(start, bytes_per_piece)) {
            const bool is_plain = byte < 128 && (std::isalnum(byte) || byte == '/' || byte == '.');
            piece += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("@{:03o}", byte);
        }
    }
    return words;
}

}  // namespace methane::pmi
