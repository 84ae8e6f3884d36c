#pragma once

#include <utility>

#include "coll/scratch.hpp"

namespace methane::io {

// Working memory of an access. An access reports its failure only when no message is under way, so this is
// freed then too, unlike a collective's.
class Stage : public coll::Scratch {
public:
    using Scratch::Scratch;
    Stage(Stage&&) = default;
    Stage& operator=(Stage&&) = default;
    // A Scratch that is made after a throw does not hold on to its memory.
    ~Stage() { const Scratch spent = std::move(*this); }
};

}  // namespace methane::io
