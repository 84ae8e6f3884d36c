#pragma once

#include <chrono>

namespace methane {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

}  // namespace methane
