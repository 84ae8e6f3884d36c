// Small tools that netmods share. A plug-in links nothing of the library, so they are all inline.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "netmod/netmod.hpp"

namespace methane::netmod {

template <typename... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Values...> sentence, Values... values) {
    throw std::runtime_error(fmt::vformat(sentence, fmt::make_format_args(values...)));
}

// With a library's headers, this still fits the largest packet that TCP hands to a device. A few bytes more
// would cost a second trip through the stack.
inline constexpr std::size_t tcp_packet_bytes = 65'000;
// A longer frame saves system calls, but its receiver starts later.
inline constexpr std::size_t tcp_frame_bytes = 2 * tcp_packet_bytes;

// A setting of a network library, by its name in the environment.
struct Variable {
    std::string name, value;
    bool operator==(const Variable&) const = default;
};
using Variables = std::vector<Variable>;

inline bool user_has_set(const std::string& name) { return std::getenv(name.c_str()) != nullptr; }

// Sets those of the variables that the user has not set, for a scope.
class [[nodiscard]] TemporaryVariables {
public:
    explicit TemporaryVariables(const Variables& variables) {
        for (const auto& [name, value] : variables) {
            if (user_has_set(name)) continue;
            if (::setenv(name.c_str(), value.c_str(), 0) != 0) fail("cannot set {} in the environment", name);
            added_.push_back(name);
        }
    }
    TemporaryVariables(const TemporaryVariables&) = delete;
    TemporaryVariables& operator=(const TemporaryVariables&) = delete;
    ~TemporaryVariables() {
        for (const std::string& name : added_) ::unsetenv(name.c_str());
    }

private:
    std::vector<std::string> added_;
};

template <typename Value>
void write_ticket(Ticket& ticket, const Value& value) {
    static_assert(sizeof value <= Ticket::capacity);
    ticket.size = sizeof value;
    std::memcpy(ticket.bytes, &value, sizeof value);
}

template <typename Value>
std::string as_string(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Passes lines on to METHANE_VERBOSE's output, if that is on.
class Reporter {
public:
    explicit Reporter(const Setup& setup) : report_(setup.report) {}
    void operator()(const std::string& line) const {
        if (report_) report_(line.c_str());
    }

private:
    void (*report_)(const char* line);
};

inline std::string describe(const Counters& counters) {
    return fmt::format("{} active messages, {} payloads, {} puts, {} gets, {} atomics and {} collectives",
                       counters.active_messages, counters.payloads, counters.puts, counters.gets,
                       counters.atomics, counters.collectives);
}

}  // namespace methane::netmod
