#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "device/process_map.hpp"
#include "mpi/error_handler.hpp"

namespace methane {

// One library's own start and end of MPI. All sessions share the device that runtime.hpp starts, so this
// holds only what MPI lets differ. Its groups and communicators refer to it.
class Session : public RefCounted {
public:
    // A null handler stands for MPI_ERRORS_ARE_FATAL.
    Session(ThreadLevel level, ErrorHandler* handler) : level_(level), error_handler_(handler) {}

    ThreadLevel thread_level() const { return level_; }

    Ref<ErrorHandler> error_handler() const;
    void set_error_handler(ErrorHandler& handler);
    int raise(const Failure& failure) const { return error_handler()->invoke(*this, failure); }

private:
    ThreadLevel level_;
    mutable SpinLock lock_;
    Ref<ErrorHandler> error_handler_;
};

struct ProcessSet {
    std::string_view name;
    device::ProcessMap (*members)();
};

// The same in every session.
std::span<const ProcessSet> process_sets();
// Null if there is none. Names are URIs, so letter case does not matter.
const ProcessSet* find_process_set(std::string_view name);

}  // namespace methane
