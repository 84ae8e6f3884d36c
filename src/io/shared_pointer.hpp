#pragma once

#include "rma/window.hpp"

namespace methane::io {

// A counter in a window of rank 0, so it needs no file. On one node it is a word of shared memory; from
// another, rank 0's helper thread serves it while the application computes.
class SharedPointer {
public:
    // Both are collective.
    SharedPointer(device::Team& team, Count start);
    void close();

    // Returns the value before.
    Count advance(Count bytes) { return update(OpId::sum, bytes); }
    Count get() { return advance(0); }
    void set(Count value) { update(OpId::replace, value); }

private:
    Count update(OpId op, Count operand);

    rma::Window window_;
};

}  // namespace methane::io
