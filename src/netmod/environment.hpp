// Keeps a network library from changing the process that loads it.
#pragma once

#include <signal.h>

#include <string_view>

#include "netmod/support.hpp"

namespace methane::netmod {

// What that netmod's library must find in the environment while its constructors run.
Variables loading_variables(std::string_view netmod);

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
