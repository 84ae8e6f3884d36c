#include "base/spread_count.hpp"

#include <new>

#include "base/biased_lock.hpp"

namespace methane {

void SpreadCount::raise_own_share() {
    Shares* shares = shares_.load(std::memory_order_acquire);
    if (!shares) [[unlikely]] {
        auto* const made = new (std::nothrow) Shares;
        if (shares_.compare_exchange_strong(shares, made)) {
            shares = made;
        } else {
            delete made;
        }
    }
    (shares ? (*shares)[thread_number % shares->size()].count : common_)
        .fetch_add(1, std::memory_order_relaxed);
}

std::uint64_t SpreadCount::total() const {
    std::uint64_t sum = common_.load(std::memory_order_relaxed);
    if (const Shares* shares = shares_.load(std::memory_order_acquire))
        for (const Share& share : *shares) sum += share.count.load(std::memory_order_relaxed);
    return sum;
}

}  // namespace methane
