// Keeps a network library from changing the process that loads it.
#pragma once

#include <signal.h>

#include <string_view>

#include "netmod/support.hpp"

namespace methane::netmod {

// What that netmod's library must find in the environment while its constructors run.
Variables loading_variables(std::string_view netmod);

// Sets those of the variables that the user has not set, for a scope.
class [[nodiscard]] TemporaryVariables {
public:
    explicit TemporaryVariables(const Variables& variables);
    TemporaryVariables(const TemporaryVariables&) = delete;
    TemporaryVariables& operator=(const TemporaryVariables&) = delete;
    ~TemporaryVariables();

private:
    std::vector<std::string> added_;
};

// Threads started in this scope inherit its mask, so they never receive a signal meant for the application.
class [[nodiscard]] SignalsBlocked {
public:
    SignalsBlocked();
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked();

private:
    sigset_t before_;
};

}  // namespace methane::netmod
