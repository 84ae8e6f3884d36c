// What the ranks of a collective call must settle, so that none goes on while another has failed.
#pragma once

#include <array>
#include <optional>

#include "base/constants.hpp"
#include "base/error.hpp"
#include "device/team.hpp"

namespace methane::io {

// An error as a message.
struct ErrorReport {
    ErrorReport() = default;
    explicit ErrorReport(const Error& error);
    Error as_error_of(int rank) const;

    ErrorClass error_class = ErrorClass::success;
    std::array<char, 508> sentence{};
};

template <typename Step>
std::optional<Error> attempt(const Step& step) {
    try {
        step();
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

// Both are barriers. If any rank has failed, all throw: their own error, or else the lowest rank's.
void agree(device::Team& team, const std::optional<Error>& failure);
void require_same(device::Team& team, Count value, const char* name);

template <typename Step>
void together(device::Team& team, const Step& step) {
    agree(team, attempt(step));
}

}  // namespace methane::io
