#include "base/log.hpp"

#include <cstdio>
#include <string>

#include "base/settings.hpp"

namespace methane {
namespace {

int log_rank = -1;

}  // namespace

void set_log_rank(int rank) { log_rank = rank; }

void log_formatted(fmt::string_view text, fmt::format_args values) {
    const std::string speaker = log_rank < 0 ? "methane" : fmt::format("methane: rank {}", log_rank);
    std::fputs(fmt::format("{}: {}\n", speaker, fmt::vformat(text, values)).c_str(), stderr);
}

bool verbose(int level) { return *settings().verbose >= level; }

}  // namespace methane
