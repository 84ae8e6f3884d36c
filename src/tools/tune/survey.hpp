// Times every point, within the time allowed. All ranks of MPI_COMM_WORLD call these together.
#pragma once

#include <functional>

#include "tools/tune/results.hpp"

namespace methane::tune {

inline constexpr Count largest_buffer = 256 * mebibyte;

Setup find_setup();

// From the smallest size up, since those leave time to spare. None needs more than the largest buffer.
std::vector<Point> points_for(const std::vector<coll::Collective>& collectives,
                              const std::vector<Count>& sizes, int ranks);

using Announce = std::function<void(const Point& next, double share_done)>;
Results survey(const Setup& setup, const std::vector<Point>& points, double seconds,
               const Announce& announce);

}  // namespace methane::tune
