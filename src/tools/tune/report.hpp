#pragma once

#include "tools/tune/results.hpp"

namespace methane::tune {

// A page that needs no other file, with a plot and a table for each collective.
std::string html_report(const Results& results);

}  // namespace methane::tune
