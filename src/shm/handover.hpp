// Passes an open file to other processes of the same user on this machine.
#pragma once

#include <string>

#include "shm/local_socket.hpp"

namespace methane::shm {

class Handover {
public:
    Handover();

    // What fetch_file needs.
    std::string address() const;
    // Returns once `takers` processes have the file. Other users' connections are closed, and do not count.
    void serve(const Descriptor& file, int takers) const;

private:
    Descriptor listener_;
    SocketName name_;
};

Descriptor fetch_file(const std::string& address);

}  // namespace methane::shm
