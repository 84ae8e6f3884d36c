#pragma once

#include <string>

#include "base/descriptor.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {

// Gives mpiexec's standard input to rank 0. A file or a pipe is simply inherited. A terminal is relayed,
// because only its foreground process group may read it, and each rank has a group of its own.
class Input {
public:
    Descriptor for_rank(int rank);
    void advance(Poller& poller);

private:
    void read_terminal();
    void write_to_rank();

    // Opened anew, so that a read does not block if a pager has taken the key. After su, it may not open.
    Descriptor terminal_;
    Descriptor to_rank_;
    std::string unsent_;
};

}  // namespace methane::mpiexec
