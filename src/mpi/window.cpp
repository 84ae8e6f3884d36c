#include "mpi/window.hpp"

#include <algorithm>

#include "base/setting.hpp"

namespace methane {
namespace {

bool is_boolean(std::string_view text) { return text == "true" || text == "false"; }

// Whether each word of a comma-separated list is one of `words`.
bool lists_only(std::string_view text, std::initializer_list<std::string_view> words) {
    for (;;) {
        const std::size_t comma = text.find(',');
        if (std::find(words.begin(), words.end(), trimmed(text.substr(0, comma))) == words.end())
            return false;
        if (comma == std::string_view::npos) return true;
        text.remove_prefix(comma + 1);
    }
}

bool is_ordering(std::string_view text) {
    return text == "none" || lists_only(text, {"rar", "raw", "war", "waw"});
}
bool is_op_promise(std::string_view text) { return text == "same_op" || text == "same_op_no_op"; }
bool is_number(std::string_view text) { return Number{}.parse(text).has_value(); }
bool lists_simple_ops(std::string_view text) {
    return lists_only(text, {"sum", "band", "bor", "bxor", "replace", "no_op", "cswap"});
}

struct Hint {
    std::string_view key;
    std::string_view default_value;  // empty if it is reported only when given
    bool (*accepts)(std::string_view value);
    bool can_change;
};

constexpr Hint gaps{"alloc_shared_noncontig", "false", is_boolean, false};
constexpr Hint simple_ops{"which_accumulate_ops", "", lists_simple_ops, false};
// All but the last two are promises that make nothing faster here, so they are only remembered.
constexpr Hint known_hints[] = {{"no_locks", "false", is_boolean, true},
                                {"accumulate_ordering", "rar,raw,war,waw", is_ordering, true},
                                {"accumulate_ops", "same_op_no_op", is_op_promise, true},
                                {"mpi_accumulate_granularity", "0", is_number, true},
                                {"same_size", "false", is_boolean, true},
                                {"same_disp_unit", "false", is_boolean, true},
                                gaps,
                                simple_ops};

std::optional<std::string> value_of(const Hint& hint, const Info* hints) {
    const std::optional<std::string> value = hints ? hints->get(hint.key) : std::nullopt;
    return value && hint.accepts(*value) ? value : std::nullopt;
}

rma::Setup with_hints(rma::Setup setup, const Info* hints) {
    setup.allows_gaps = value_of(gaps, hints) == "true";
    setup.has_simple_ops = value_of(simple_ops, hints).has_value();
    return setup;
}

}  // namespace

Window::Window(device::Team& parent, const rma::Setup& setup, const Info* hints)
    : rma::Window(parent, with_hints(setup, hints)) {
    keep_hints(hints, true);
}

std::string Window::given_name() const {
    const Guard guard(lock_);
    return name_;
}

void Window::set_name(std::string_view name) {
    set_label(name);
    const Guard guard(lock_);
    name_ = name;
}

Ref<ErrorHandler> Window::error_handler() const {
    const Guard guard(lock_);
    return error_handler_;
}

void Window::set_error_handler(ErrorHandler& handler) {
    const Guard guard(lock_);
    error_handler_ = &handler;
}

std::vector<Info::Entry> Window::hints() const {
    Info all;
    all.set("mpi_memory_alloc_kinds", "mpi,system");
    for (const Hint& hint : known_hints) {
        const std::string value = hints_.get(hint.key).value_or(std::string(hint.default_value));
        if (!value.empty()) all.set(hint.key, value);
    }
    return all.entries();
}

void Window::keep_hints(const Info* hints, bool is_new) {
    for (const Hint& hint : known_hints) {
        const std::optional<std::string> value = value_of(hint, hints);
        if (value && (is_new || hint.can_change)) hints_.set(hint.key, *value);
    }
}

}  // namespace methane
