#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace methane {

// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    // Takes a system call's result; `action` names the call if it failed.
    Descriptor(int result, std::string_view action) : number_(check_system(result, action)) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }
    void write_all(std::string_view text, std::string_view action) const;

private:
    int number_ = -1;
};

// Otherwise a new descriptor could get the number of a closed stream, and with it whatever is printed.
void fill_closed_standard_streams();

}  // namespace methane
