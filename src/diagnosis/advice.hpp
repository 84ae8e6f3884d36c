// What to try after a failure. Each is a sentence without its full stop, or empty if there is no general
// advice.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace methane::diagnosis {

std::string_view advice_on(ErrorClass error_class);
std::string_view advice_on_signal(int number);
inline constexpr std::string_view advice_on_own_decision = "look above for the program's own message";
inline constexpr std::string_view advice_on_missing_finalize =
    "call it on every path out of the program, or MPI_Abort to end the job";

// "<what> (on <host>). What to try: <advice>", with the program's call in the brackets if `site` is given.
std::string failure_text(std::string_view what, std::string_view advice, std::string_view site = {});

}  // namespace methane::diagnosis
