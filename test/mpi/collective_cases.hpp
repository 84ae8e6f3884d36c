// Runs one collective through mpi.h, and compares what it leaves in memory with a reference.
#pragma once

#include <string>
#include <vector>

#include "support.hpp"

namespace methane::test {

enum class Form { blocking, nonblocking, persistent };

struct Case {
    MPI_Comm comm = MPI_COMM_WORLD;  // an inter-communicator too
    Form form = Form::blocking;
    int length = 3;  // of a block, in pairs of words; the v and w forms vary it by rank
    int root = 0;    // as this rank passes it
    bool in_place = false;
    // Data moves between types that differ from rank to rank. Reductions use a type with gaps, and an op
    // that does not commute.
    bool awkward = false;
};

// The names of the 17.
std::vector<std::string> collective_names();
void check_collective(const std::string& collective, const Case& how);

using Hints = std::initializer_list<std::pair<const char*, const char*>>;

// A duplicate of MPI_COMM_WORLD, with info keys.
class HintedComm {
public:
    HintedComm() : HintedComm(Hints{}) {}
    explicit HintedComm(Hints hints);
    HintedComm(const HintedComm&) = delete;
    ~HintedComm() { MPI_Comm_free(&comm_); }

    operator MPI_Comm() const { return comm_; }
    int set(const std::string& key, const std::string& value);
    std::string last_algorithm() const;

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
};

std::vector<std::string> algorithm_names(const std::string& collective);
MPI_Count runs_of(const std::string& collective, const std::string& algorithm);

}  // namespace methane::test
