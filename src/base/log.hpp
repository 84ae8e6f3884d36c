#pragma once

#include <fmt/core.h>

namespace methane {

// From here on, lines start with "methane: rank N: ".
void set_log_rank(int rank);

void log_formatted(fmt::string_view text, fmt::format_args values);

// Writes one line to standard error in one piece, so that the lines of several ranks do not mix.
template <typename... Values>
void log_line(fmt::format_string<Values...> text, Values&&... values) {
    log_formatted(text, fmt::make_format_args(values...));
}

// Whether METHANE_VERBOSE asks for this much detail.
bool verbose(int level = 1);

}  // namespace methane
