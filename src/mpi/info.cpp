#include "mpi/info.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"

namespace methane {
namespace {

auto has_key(std::string_view key) {
    return [key](const Info::Entry& entry) { return entry.key == key; };
}

}  // namespace

Info& Info::environment() {
    static Info& info = permanent(new Info);
    return info;
}

std::optional<std::string> Info::get(std::string_view key) const {
    const std::lock_guard guard(lock_);
    const auto found = std::find_if(entries_.begin(), entries_.end(), has_key(key));
    if (found == entries_.end()) return std::nullopt;
    return found->value;
}

void Info::set(std::string_view key, std::string_view value) {
    const std::lock_guard guard(lock_);
    const auto found = std::find_if(entries_.begin(), entries_.end(), has_key(key));
    if (found == entries_.end()) {
        entries_.push_back({std::string(key), std::string(value)});
    } else {
        found->value = value;
    }
}

bool Info::erase(std::string_view key) {
    const std::lock_guard guard(lock_);
    return std::erase_if(entries_, has_key(key)) > 0;
}

int Info::size() const {
    const std::lock_guard guard(lock_);
    return static_cast<int>(entries_.size());
}

std::string Info::key_at(int position) const {
    const std::lock_guard guard(lock_);
    if (position < 0 || position >= std::ssize(entries_))
        throw Error(ErrorClass::arg, "there is no key number {}: the info object has {} keys", position,
                    entries_.size());
    return entries_[position].key;
}

std::vector<Info::Entry> Info::entries() const {
    const std::lock_guard guard(lock_);
    return entries_;
}

}  // namespace methane
