// Listening sockets at which a job's processes reach each other without a netmod.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"

namespace methane::pmi {

// None of these sockets blocks.
struct Door {
    Descriptor listener;
    std::string address;  // for knock()
};

// In the abstract namespace of Unix sockets.
Door open_local_door();
// Where the mpiexec with this process id meets the ranks whose wrappers have closed their sockets.
std::string address_of_mpiexec(int pid);
// The result is empty if the address is taken.
Descriptor listen_at(std::string_view address);
// TCP, one on each interface that the job may use: those that UCX_NET_DEVICES or FI_TCP_IFACE names, or else
// all that are up. Loopback counts only if there is no other.
std::vector<Door> open_network_doors();
// One word: each in hexadecimal, and followed by a comma.
std::string addresses_of(const std::vector<Door>& doors);

// Starts to connect. The result is empty if that fails at once.
Descriptor knock(std::string_view address);

// Makes the kernel probe an idle TCP connection, and break it after this long without an answer. The other
// side's kernel answers, so a process that computes, or is stopped in a debugger, does not look dead.
void break_after_silence(int socket, int seconds);

}  // namespace methane::pmi
