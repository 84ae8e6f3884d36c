// METHANE_PROFILE and METHANE_TRACE: each rank records its calls, and rank 0 reports on all of them at the
// end.
#pragma once

#include "diagnosis/profile.hpp"

namespace methane::profiling {

// Before the device starts. Throws if the trace cannot be written.
void open();
// After it has started. Throws if some ranks profile and others do not.
void start();
bool is_on();

void record(const diagnosis::Call& call, diagnosis::Nanoseconds start);

// The program is done with MPI, at least for now. What the library does from here on is left out.
void note_end();
// Collective over the job.
void report();

}  // namespace methane::profiling
