#pragma once

namespace methane {

// METHANE_CHECK, where a hot path can read it with one load. It is set before the device starts.
[[gnu::visibility("hidden")]] inline bool is_checking = false;

}  // namespace methane
