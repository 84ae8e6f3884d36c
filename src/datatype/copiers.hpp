// The pack engine's inner loops, compiled once for each instruction set. They touch no byte outside the runs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "base/constants.hpp"

namespace methane {

struct BodyRun;
struct Layout;

// Each copies `count` runs of `size` bytes, and is specialised for a range of sizes.
struct RunCopier {
    void (*strided)(std::byte* to, Count to_stride, const std::byte* from, Count from_stride, Count count,
                    Count size);
    void (*gather)(std::byte* to, Count to_stride, const std::byte* from, const Count* from_offsets,
                   Count count, Count size);
    void (*scatter)(std::byte* to, const Count* to_offsets, const std::byte* from, Count from_stride,
                    Count count, Count size);
};

const RunCopier& copier_for(Count size);

// For runs of differing sizes. Both return the number of bytes copied.
Count gather_runs(std::byte* to, const std::byte* from, std::span<const Layout> runs);
Count scatter_runs(std::byte* to, const std::byte* from, std::span<const Layout> runs);

// A masked load, a permutation and a masked store, on sixteen lanes of one or of four bytes.
struct Shuffle {
    static constexpr int lanes = 16;

    std::uint16_t load_mask = 0;
    std::uint16_t store_mask = 0;
    std::array<std::uint8_t, lanes> sources{};  // the loaded lane that each stored lane takes
};

using ShuffleLoop = void (*)(std::byte* to, Count to_stride, const std::byte* from, Count from_stride,
                             Count count, const Shuffle& shuffle);

// Null unless the processor has true masked stores; an imitation would write to the gaps.
ShuffleLoop shuffle_loop_for(Count lane_size);

// Moves as many turns of a strided loop at once as fit in a vector.
struct Sieve {
    ShuffleLoop loop = nullptr;
    Count turns = 0;
    Shuffle pack;
    Shuffle unpack;
};

// Gives nothing where plain moves would be as fast.
std::optional<Sieve> plan_sieve(std::span<const BodyRun> body, Count stride, Count turns);

}  // namespace methane
