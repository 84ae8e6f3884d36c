// Carries any command line unchanged through launchers that split, unquote or cut their arguments.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace methane::pmi {

// One word for sh, whatever the text holds.
std::string shell_quoted(std::string_view text);

// A line for sh that turns it into this program. An empty `directory` leaves the current one.
std::string shell_command(std::span<const std::string> words,
                          const std::map<std::string, std::string>& environment, std::string_view directory);

// A command that runs `script` in sh. Its words are short, and hold no white space, "=", "%", backslash or
// single quote.
std::vector<std::string> plain_words_to_run(std::string_view script);

}  // namespace methane::pmi
