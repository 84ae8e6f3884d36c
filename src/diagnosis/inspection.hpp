// What the kernel and the call stack can tell about a process. None of it needs any record kept beforehand.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "diagnosis/snapshot.hpp"

namespace methane::diagnosis {

struct CallSite {
    std::string call;  // "MPI_Recv"; empty if the thread is in none
    std::string site;  // "solve (heat+0x11e8)" or "heat+0x11e8", as addr2line takes it
};
// The calling thread's innermost MPI call.
CallSite current_call();

// For a process that is not waiting in MPI.
Snapshot::State state_of_process(int process);

// The library's own threads have names that start with "methane-". All others are the program's.
struct ThreadCensus {
    int of_program = 0;
    int running_in_program = 0,
        running_in_library = 0;  // without the caller; also those that wait for a core
};
// Throws if /proc cannot be read.
ThreadCensus count_threads();

// Threads inherit the name of the one that starts them. So those that a dependency starts while this exists
// count as the library's.
class StartingLibraryThreads {
public:
    StartingLibraryThreads();
    StartingLibraryThreads(const StartingLibraryThreads&) = delete;
    ~StartingLibraryThreads();

private:
    std::array<char, 16> own_name_{};
    std::vector<std::string> earlier_threads_;
};

struct Traffic {
    bool is_queued = false;  // a TCP socket has bytes unread or unacknowledged, or a connection is being made
    bool is_backed_up = false;         // one may be too full to take more
    bool is_hidden = false;            // the process has an RDMA device open
    std::uint64_t bytes_received = 0;  // by its open TCP sockets
};
// Whatever a netmod sends over TCP, by any of its operations, shows here until the receiver has read it.
Traffic traffic_in_kernel();

// As in a container that has no network.
bool loopback_is_down();

}  // namespace methane::diagnosis
