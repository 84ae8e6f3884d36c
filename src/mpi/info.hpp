#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ref.hpp"

namespace methane {

// Keys with values, in the order in which they were first set. It works before MPI_Init, when threads are
// not yet accounted for, so it always takes its lock.
class Info : public RefCounted {
public:
    struct Entry {
        std::string key, value;
    };

    // MPI_INFO_ENV. MPI_Init fills it.
    static Info& environment();

    Info() = default;
    explicit Info(std::vector<Entry> entries) : entries_(std::move(entries)) {}

    std::optional<std::string> get(std::string_view key) const;
    void set(std::string_view key, std::string_view value);
    // Returns whether the key was there.
    bool erase(std::string_view key);

    int size() const;
    // Throws if `position` is out of range.
    std::string key_at(int position) const;
    std::vector<Entry> entries() const;

private:
    mutable SpinLock lock_;
    std::vector<Entry> entries_;
};

}  // namespace methane
