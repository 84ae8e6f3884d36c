#include "mpi/user_errors.hpp"

#include <algorithm>
#include <climits>
#include <mutex>

#include "base/error.hpp"

namespace methane {

int UserErrors::add_class() {
    const std::lock_guard guard(lock_);
    largest_class_ = next_number();
    entries_[largest_class_] = {largest_class_, std::nullopt};
    return largest_class_;
}

int UserErrors::add_code(int error_class) {
    const std::lock_guard guard(lock_);
    const int code = next_number();
    entries_[code] = {error_class, std::nullopt};
    return code;
}

void UserErrors::set_text(int code, std::string_view text) {
    const std::lock_guard guard(lock_);
    added(code).text = text;
}

void UserErrors::remove_class(int error_class) {
    const std::lock_guard guard(lock_);
    if (added(error_class).error_class != error_class)
        throw Error(ErrorClass::arg, "{} is an error code, not a class", error_class);
    for (auto later = entries_.upper_bound(error_class); later != entries_.end(); ++later) {
        if (later->second.error_class == error_class)
            throw Error(ErrorClass::arg, "error class {} still has code {}; remove that first", error_class,
                        later->first);
    }
    remove(error_class);

    const auto largest = std::find_if(entries_.rbegin(), entries_.rend(),
                                      [](const auto& pair) { return pair.first == pair.second.error_class; });
    largest_class_ = largest == entries_.rend() ? last_library_code_ : largest->first;
}

void UserErrors::remove_code(int code) {
    const std::lock_guard guard(lock_);
    if (added(code).error_class == code)
        throw Error(ErrorClass::arg, "{} is an error class, not a code", code);
    remove(code);
}

void UserErrors::remove_text(int code) {
    const std::lock_guard guard(lock_);
    Entry& entry = added(code);
    if (!entry.text) throw Error(ErrorClass::arg, "error code {} has no string", code);
    entry.text.reset();
}

std::optional<UserErrors::Entry> UserErrors::find(int code) const {
    const std::lock_guard guard(lock_);
    const auto found = entries_.find(code);
    if (found == entries_.end()) return std::nullopt;
    return found->second;
}

int UserErrors::next_number() const {
    const int last = entries_.empty() ? last_library_code_ : entries_.rbegin()->first;
    if (last == INT_MAX) throw Error(ErrorClass::other, "every number for an error code is taken");
    return last + 1;
}

UserErrors::Entry& UserErrors::added(int code) {
    const auto found = entries_.find(code);
    if (found == entries_.end())
        throw Error(ErrorClass::arg, "{} is not an error class or code that the program added", code);
    return found->second;
}

void UserErrors::remove(int code) {
    if (added(code).text)
        throw Error(ErrorClass::arg, "error code {} still has a string; remove that first", code);
    entries_.erase(code);
}

}  // namespace methane
