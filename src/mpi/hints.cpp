#include "mpi/hints.hpp"

#include <algorithm>

#include "base/settings.hpp"

namespace methane {
namespace {

bool is_supported_kind(std::string_view kind) {
    constexpr std::string_view restricted = "mpi:";
    if (!kind.starts_with(restricted)) return kind == "mpi" || kind == "system";
    return lists_only(kind.substr(restricted.size()), {"alloc_mem", "win_allocate", "win_allocate_shared"},
                      ':');
}

bool lists_supported_kinds(std::string_view text) {
    return std::ranges::all_of(split_list(text, ','), is_supported_kind);
}

constexpr Hint asserted_kinds{"mpi_assert_memory_alloc_kinds", "", lists_supported_kinds};

}  // namespace

std::optional<std::string> hint_in(const Info* info, std::string_view key) {
    const std::optional<std::string> value = info ? info->get(key) : std::nullopt;
    return value ? std::optional(std::string(trimmed(*value))) : std::nullopt;
}

std::optional<std::string> Hint::value_in(const Info* info) const {
    const std::optional<std::string> value = hint_in(info, key);
    return value && accepts(*value) ? value : std::nullopt;
}

bool is_boolean(std::string_view text) { return text == "true" || text == "false"; }

bool lists_only(std::string_view text, std::initializer_list<std::string_view> words, char separator) {
    const std::vector<std::string_view> items = split_list(text, separator);
    return !items.empty() && std::all_of(items.begin(), items.end(), [&](std::string_view item) {
        return std::find(words.begin(), words.end(), item) != words.end();
    });
}

void keep_hints(std::span<const Hint> known, const Info* given, Info& kept, Age age) {
    const auto keep = [&](const Hint& hint) {
        const std::optional<std::string> value = hint.value_in(given);
        if (value && (hint.can_change || age == Age::new_object)) kept.set(hint.key, *value);
    };
    std::for_each(known.begin(), known.end(), keep);
    keep(asserted_kinds);
}

std::vector<Info::Entry> hints_in_force(std::span<const Hint> known, const Info& kept,
                                        const Session* session) {
    Info all;
    for (const Hint& hint : known) {
        if (!hint.default_value.empty()) all.set(hint.key, hint.default_value);
    }
    all.set(memory_kinds_key, memory_kinds_of(session));
    for (const Info::Entry& hint : kept.entries()) all.set(hint.key, hint.value);
    return all.entries();
}

coll::Hints collective_hints_in(const std::vector<Info::Entry>& entries) {
    coll::Hints hints;
    for (const Info::Entry& entry : entries)
        if (coll::is_hint(entry.key)) hints.emplace_back(entry.key, entry.value);
    return hints;
}

std::string memory_kinds_of(const Session* session) {
    const bool has_asked = session && !session->memory_kinds().empty();
    std::string kinds = "mpi,system";
    for (const std::string_view kind :
         split_list(has_asked ? session->memory_kinds() : *settings().memory_alloc_kinds, ',')) {
        if (is_supported_kind(kind) && kind != "mpi" && kind != "system") kinds.append(",").append(kind);
    }
    return kinds;
}

}  // namespace methane
