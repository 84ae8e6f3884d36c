// Holds messages back and delivers them in a random order. The chaos test turns it on with TURBULENCE_SEED.
#pragma once

#include <cstdlib>
#include <optional>
#include <random>
#include <vector>

#include "netmod/netmod.hpp"

namespace methane::netmod {

class Turbulence {
public:
    static std::optional<Turbulence> from_environment() {
        const char* seed = std::getenv("TURBULENCE_SEED");
        if (!seed) return std::nullopt;
        return Turbulence(std::strtoul(seed, nullptr, 10));
    }

    void hold(Bytes message) {
        std::vector<std::byte>& copy = held_.emplace_back(message.begin(), message.end());
        constexpr std::size_t mostly_data = 4000;
        if (corrupts_ && copy.size() >= mostly_data) copy[copy.size() / 2] ^= std::byte{1};
    }

    // Returns whether it had any.
    bool release_some(const Upcalls& upcalls) {
        const bool had_any = !held_.empty();
        while (!held_.empty() && dice_() % (2 + held_.size() / 8) != 0) {
            std::swap(held_[dice_() % held_.size()], held_.back());
            upcalls.deliver(upcalls.owner, held_.back());
            held_.pop_back();
        }
        return had_any;
    }

private:
    explicit Turbulence(unsigned long seed) : dice_(seed) {}

    std::minstd_rand dice_;
    bool corrupts_ = std::getenv("TURBULENCE_CORRUPTS") != nullptr;
    std::vector<std::vector<std::byte>> held_;
};

}  // namespace methane::netmod
