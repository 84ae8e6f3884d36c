#pragma once

#include <array>
#include <cstdint>

#include "base/concurrency.hpp"

namespace methane {

// A count that many threads raise and few read. They get a cache line each, once there can be several.
class SpreadCount {
public:
    SpreadCount() = default;
    SpreadCount(const SpreadCount&) = delete;
    SpreadCount& operator=(const SpreadCount&) = delete;
    ~SpreadCount() { delete shares_.load(std::memory_order_relaxed); }

    void raise() {
        if (is_concurrent()) return raise_own_share();
        common_.store(common_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
    std::uint64_t total() const;

private:
    struct alignas(sharing_distance) Share {
        std::atomic<std::uint64_t> count{0};
    };
    using Shares = std::array<Share, 8>;

    void raise_own_share();

    std::atomic<std::uint64_t> common_{0};
    std::atomic<Shares*> shares_{nullptr};
};

}  // namespace methane
