// The glue's side of the profile. While it is on, a procedure calls itself once more under a TimedCall. The
// test for that hides behind the test whether MPI is running, so it costs nothing while it is off.
#pragma once

#include <algorithm>

#include "binding/c/handles.hpp"
#include "diagnosis/profile.hpp"
#include "mpi/runtime.hpp"

namespace methane::c {

using diagnosis::Family;

// Also keeps the calls that a callback makes from being counted twice.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_in_timed_call = false;

// Throws if MPI is not running.
[[gnu::always_inline]] inline bool must_be_timed() {
    const runtime::Gate gate = runtime::gate();
    if (gate == runtime::Gate::open) [[likely]]
        return false;
    if (gate == runtime::Gate::closed) runtime::throw_not_running();
    return !is_in_timed_call;
}

class TimedCall {
public:
    TimedCall(const char* name, Family family, Count bytes, int peer);
    TimedCall(const TimedCall&) = delete;
    TimedCall& operator=(const TimedCall&) = delete;
    ~TimedCall();

private:
    diagnosis::Call call_;
    diagnosis::Nanoseconds start_;
};

// The arguments have not been checked yet. These return -1 where they make no sense.
Count payload(const void* buffer, Count count, AnyHandle datatype);
inline Count first_known(Count bytes, Count other) { return bytes >= 0 ? bytes : other; }

// Of a call with a count for each peer. `datatype_of(peer)` gives a handle.
template <typename Number, typename DatatypeOf>
Count total_payload(const Number* counts, AnyHandle comm, DatatypeOf datatype_of) {
    const Comm* const found = Handle<Comm>::find(comm);
    if (!found || !counts || found->is_inter()) return -1;
    Count total = 0;
    for (int peer = 0; peer < found->size(); ++peer)
        if (__builtin_add_overflow(
                total, std::max<Count>(payload(nullptr, counts[peer], datatype_of(peer)), 0), &total))
            return -1;
    return total;
}

}  // namespace methane::c
