// The program that the pack engine runs: nested loops over runs of bytes, with the basic types forgotten.
// Loops are immutable and shared between types, so a type costs no more than its own description.
#pragma once

#include <optional>
#include <vector>

#include "base/ref.hpp"
#include "datatype/copiers.hpp"

namespace methane {

struct Loop;

// Where `size` packed bytes lie in memory. The first of them is at `offset`.
struct Layout {
    Count offset = 0;
    Count size = 0;
    Ref<const Loop> loop{};  // relative to `offset`; none if the bytes are one run

    bool is_run() const { return !loop; }
};

// A run of a loop's body, with the routines that suit its size.
struct BodyRun {
    Count offset;
    Count size;
    const RunCopier* copier;
};

// A loop has at least two turns, none is empty, and the first starts at displacement 0.
struct Loop : RefCounted {
    enum class Kind {
        strided,   // `body`, every `stride` bytes
        indexed,   // `body`, at each of `offsets`
        sequence,  // each of `parts`
    };

    explicit Loop(Kind loop_kind) : kind(loop_kind) {}

    Kind kind;
    Count run_count = 0;  // at most; runs of different turns may touch

    Layout body;                     // its offset is 0
    std::vector<BodyRun> body_runs;  // the body written out, if it is short
    Count stride = 0;
    std::optional<Sieve> sieve;  // if vector instructions can move several turns at once
    std::vector<Count> offsets;

    std::vector<Layout> parts;
    std::vector<Count> part_ends;  // in packed bytes, for seeking
    bool parts_are_runs = false;
};

// `count` copies, each `stride` bytes after the one before. The caller has ruled out overflow.
Layout repeated(const Layout& layout, Count count, Count stride);

// As many copies as a buffer can hold, so that the engine never needs a buffer's count.
Layout repeated_endlessly(const Layout& layout, Count stride);

// The parts one after another; none may be empty. Finds runs that touch and parts that repeat.
Layout joined(std::vector<Layout> parts);

}  // namespace methane
