// Reading the info keys that calls take, and keeping those of a communicator, a window or a file.
#pragma once

#include <initializer_list>
#include <span>

#include "coll/collectives.hpp"
#include "mpi/info.hpp"
#include "mpi/session.hpp"

namespace methane {

// Without surrounding blanks, which MPI ignores. A null `info` is MPI_INFO_NULL.
std::optional<std::string> hint_in(const Info* info, std::string_view key);

struct Hint {
    std::string_view key;
    std::string_view default_value;  // empty if it is reported only when given
    bool (*accepts)(std::string_view value);
    bool can_change = true;

    // None unless it is given, and with a value that it accepts.
    std::optional<std::string> value_in(const Info* info) const;
};

bool is_boolean(std::string_view text);
// Whether each item of a list is one of `words`.
bool lists_only(std::string_view text, std::initializer_list<std::string_view> words, char separator = ',');

// Copies to `kept` what `given` has of the known hints, and its assertion on kinds of memory.
enum class Age { new_object, in_use };
void keep_hints(std::span<const Hint> known, const Info* given, Info& kept, Age age);
// Those kept, the defaults of the others, and the kinds of memory.
std::vector<Info::Entry> hints_in_force(std::span<const Hint> known, const Info& kept,
                                        const Session* session);

// Those that choose how collectives run.
coll::Hints collective_hints_in(const std::vector<Info::Entry>& entries);

inline constexpr std::string_view memory_kinds_key = "mpi_memory_alloc_kinds";
// The default kinds, and the supported ones among those that the session or else the job has asked for.
std::string memory_kinds_of(const Session* session);

}  // namespace methane
