#pragma once

#include <fcntl.h>

#include "base/descriptor.hpp"

namespace methane::mpiexec {

// Both ends are close-on-exec.
struct Pipe {
    Pipe() {
        int ends[2];
        check_system(pipe2(ends, O_CLOEXEC), "make a pipe");
        read_end = Descriptor(ends[0], "make a pipe");
        write_end = Descriptor(ends[1], "make a pipe");
    }

    Descriptor read_end, write_end;
};

inline Descriptor nonblocking(Descriptor end) {
    check_system(fcntl(end.get(), F_SETFL, O_NONBLOCK), "make a pipe nonblocking");
    return end;
}

}  // namespace methane::mpiexec
