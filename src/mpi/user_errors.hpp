#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/concurrency.hpp"

namespace methane {

// The error classes, codes and strings that a program adds. It works before MPI_Init, so it always locks.
class UserErrors {
public:
    struct Entry {
        int error_class;
        std::optional<std::string> text;
    };

    // Classes and codes share the numbers above the library's own.
    explicit UserErrors(int last_library_code)
        : last_library_code_(last_library_code), largest_class_(last_library_code) {}

    int add_class();
    // The caller has checked `error_class`, which may also be one of the library's.
    int add_code(int error_class);
    void set_text(int code, std::string_view text);

    // Removal goes from the strings up to the classes; what is still in use is refused.
    void remove_class(int error_class);
    void remove_code(int code);
    void remove_text(int code);

    std::optional<Entry> find(int code) const;
    // The value of MPI_LASTUSEDCODE, which users read through this address.
    int* largest_class() { return &largest_class_; }

private:
    int next_number() const;
    Entry& added(int code);
    void remove(int code);

    mutable SpinLock lock_;
    std::map<int, Entry> entries_;
    const int last_library_code_;
    int largest_class_;
};

}  // namespace methane
