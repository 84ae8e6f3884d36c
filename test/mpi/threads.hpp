// What the tests with several threads share.
#pragma once

#include <functional>
#include <thread>

#include "messages.hpp"

namespace methane::test {

// Runs work(0) to work(count - 1), each on a thread of its own, and waits for them.
inline void on_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
}

// Long enough for a thread that waits in MPI to fall asleep.
inline void let_others_fall_asleep() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

}  // namespace methane::test
