#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "base/descriptor.hpp"

namespace methane::mpiexec {

// Turns SIGCHLD, and the signals that mpiexec passes on, into something to read.
class Signals {
public:
    Signals();

    int descriptor() const { return descriptor_.get(); }
    std::optional<int> next() const;
    const sigset_t& inherited_mask() const { return inherited_mask_; }

private:
    sigset_t inherited_mask_{};
    Descriptor descriptor_;
};

inline bool asks_to_stop(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

// Such as "SIGSEGV (Segmentation fault)".
std::string describe_signal(int number);
// As a shell reports it.
inline int exit_status_for_signal(int number) { return 128 + number; }

}  // namespace methane::mpiexec
