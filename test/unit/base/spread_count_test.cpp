#include "base/spread_count.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "base/biased_lock.hpp"

namespace methane {
namespace {

TEST(SpreadCount, LosesNothingWhenThreadsJoinIn) {
    constexpr int thread_count = 12, raises = 20'000;
    SpreadCount count;
    count.raise();
    const bool was_concurrent = concurrent_access.exchange(true);
    BiasedLock numbering;
    std::vector<std::jthread> threads(thread_count);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            numbering.lock()->store(false);
            for (int raised = 0; raised < raises; ++raised) count.raise();
        });
    }
    threads.clear();
    concurrent_access = was_concurrent;
    EXPECT_EQ(count.total(), 1 + thread_count * raises);
}

}  // namespace
}  // namespace methane
