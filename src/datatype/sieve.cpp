#include <algorithm>

#include "datatype/copiers.hpp"
#include "datatype/layout.hpp"

namespace methane {

std::optional<Sieve> plan_sieve(std::span<const BodyRun> body, Count stride, Count turns) {
    constexpr Count word = 4;
    constexpr Count fewest_runs_replaced = 3;
    if (body.empty() || stride <= 0) return std::nullopt;

    // Lanes follow memory order, so the runs must ascend, and the turns must not interleave.
    Count reach = 0;
    bool is_in_words = stride % word == 0;
    for (const BodyRun& run : body) {
        if (run.offset < reach) return std::nullopt;
        reach = run.offset + run.size;
        is_in_words = is_in_words && run.offset % word == 0 && run.size % word == 0;
    }
    const Count lane_size = is_in_words ? word : 1;
    const Count window = Shuffle::lanes * lane_size;
    if (reach > std::min(stride, window)) return std::nullopt;

    Sieve sieve;
    sieve.turns = std::min(turns, (window - reach) / stride + 1);
    sieve.loop = shuffle_loop_for(lane_size);
    if (!sieve.loop || sieve.turns * std::ssize(body) < fewest_runs_replaced) return std::nullopt;

    std::uint8_t packed_lane = 0;
    for (Count turn = 0; turn < sieve.turns; ++turn) {
        for (const BodyRun& run : body) {
            const Count first = (turn * stride + run.offset) / lane_size;
            for (Count lane = first; lane < first + run.size / lane_size; ++lane, ++packed_lane) {
                sieve.pack.load_mask |= 1U << lane;
                sieve.pack.store_mask |= 1U << packed_lane;
                sieve.pack.sources[packed_lane] = static_cast<std::uint8_t>(lane);
                sieve.unpack.sources[lane] = packed_lane;
            }
        }
    }
    sieve.unpack.load_mask = sieve.pack.store_mask;
    sieve.unpack.store_mask = sieve.pack.load_mask;
    return sieve;
}

}  // namespace methane
