#include "base/biased_lock.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace methane {
namespace {

void earn_favour(BiasedLock& lock) {
    constexpr int most_turns = 10'000'000;  // enough to outlast the pause after an earlier test's fence
    for (int turn = 0; turn < most_turns && !lock.favours_this_thread(); ++turn)
        const BiasedGuard guard(lock.lock());
}

TEST(BiasedLock, FavoursAThreadUntilAnotherComes) {
    BiasedLock::allow_favourites();
    BiasedLock lock;
    EXPECT_FALSE(lock.favours_this_thread());
    earn_favour(lock);
    EXPECT_TRUE(lock.favours_this_thread());
    std::thread([&] { const BiasedGuard guard(lock.lock()); }).join();
    EXPECT_FALSE(lock.favours_this_thread());
}

TEST(BiasedLock, ThreadsThatEndGiveTheirNumbersBack) {
    BiasedLock::allow_favourites();
    for (int thread = 0; thread < 2 * most_numbered_threads; ++thread) {
        std::thread([] {
            BiasedLock lock;
            earn_favour(lock);
            EXPECT_TRUE(lock.favours_this_thread());
        }).join();
    }
}

TEST(BiasedLock, AnIntruderExcludesTheFavourite) {
    constexpr int intrusions = 100;
    BiasedLock::allow_favourites();
    BiasedLock lock;
    long total = 0, by_favourite = 0;
    std::atomic<bool> is_favoured{false}, is_over{false};
    std::thread favourite([&] {
        for (; !is_over; ++by_favourite) {
            const BiasedGuard guard(lock.lock());
            ++total;
            if (lock.favours_this_thread()) is_favoured.store(true, std::memory_order_relaxed);
        }
    });
    for (int intrusion = 0; intrusion < intrusions; ++intrusion) {
        while (!is_favoured) std::this_thread::yield();
        const BiasedGuard guard(lock.lock());
        const long before = total;
        is_favoured = false;
        total = before + 1;
    }
    is_over = true;
    favourite.join();
    EXPECT_EQ(total, by_favourite + intrusions);
}

}  // namespace
}  // namespace methane
