// Passes an open file to processes of the same user on this machine that know a password. The user alone is
// not enough, as a user namespace may show all users as one.
#pragma once

#include <string>

#include "shm/local_socket.hpp"

namespace methane::shm {

class Handover {
public:
    Handover();

    // What fetch_file needs. It includes the password.
    std::string address() const;
    // Returns once `takers` processes have the file. Others' connections are closed, and do not count.
    void serve(const Descriptor& file, int takers) const;

private:
    Descriptor listener_;
    SocketName name_;
    std::string password_;
};

Descriptor fetch_file(const std::string& address);

}  // namespace methane::shm
