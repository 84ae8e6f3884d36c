#include "rma/unsavable.hpp"

#include <fmt/core.h>

#include <map>

namespace methane::rma {
namespace {

struct Unsavable {
    SpinLock lock;
    std::map<std::uint64_t, const char*> reasons;  // by context
};

Unsavable& unsavable() {
    static Unsavable& instance = *new Unsavable;
    return instance;
}

}  // namespace

void note_unsavable(const device::Team& window, const char* reason) {
    const Guard guard(unsavable().lock);
    unsavable().reasons[window.context().bits] = reason;
}

void forget_unsavable(const device::Team& window) {
    const Guard guard(unsavable().lock);
    unsavable().reasons.erase(window.context().bits);
}

std::string unsavable_window() {
    const Guard guard(unsavable().lock);
    if (unsavable().reasons.empty()) return {};
    const auto [context, reason] = *unsavable().reasons.begin();
    const auto facts = device::TeamLabel::find({context});
    return fmt::format("{} cannot be saved, as {}; free it first", facts ? facts->name : "a window", reason);
}

}  // namespace methane::rma
