// The life cycle of MPI in this process.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/constants.hpp"

namespace methane::runtime {

enum class Phase { before_init, running, finalized };

[[gnu::visibility("hidden")]] inline std::atomic<Phase> current_phase{Phase::before_init};

inline Phase phase() { return current_phase.load(std::memory_order_acquire); }
inline bool is_running() { return phase() == Phase::running; }
// For a call that needs MPI to be running when it is not: says whether it came too early or too late.
[[noreturn]] void throw_not_running();

// Every level is provided as asked.
void initialize(ThreadLevel level);
void finalize();

ThreadLevel thread_level();
bool is_main_thread();

// Ends the job with one message: "rank 3: <what> (on <host>)". Works in any phase.
[[noreturn]] void abort_job(int exit_code, std::string_view what);

std::string host_name();

}  // namespace methane::runtime
