// One collective at one size, called through MPI as a program would.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "coll/algorithm.hpp"

namespace methane::tune {

// Those whose size selection knows, and barrier. A rule for another could not tell long calls from short
// ones.
std::vector<coll::Collective> tunable_collectives();

// The size nearest to `bytes`, as selection counts it, that a call on doubles can have.
Count possible_bytes(coll::Collective collective, int ranks, Count bytes);
// Of the larger of a call's two buffers.
Count buffer_bytes(coll::Collective collective, int ranks, Count bytes);

// All ranks of MPI_COMM_WORLD take each step together. It runs on a duplicate.
class Workload {
public:
    Workload(coll::Collective collective, Count bytes);
    Workload(const Workload&) = delete;
    Workload& operator=(const Workload&) = delete;
    ~Workload();

    // Sets the info key. Null leaves the choice to the library.
    void ask_for(const coll::Choice* choice);
    // Ranks take turns as the root, so that none can run far ahead.
    void call(int times);
    const coll::Choice& last_choice() const;

private:
    void call_once(int root);

    coll::Collective collective_;
    MPI_Comm comm_ = MPI_COMM_NULL;
    int ranks_ = 0, count_ = 0;
    std::vector<double> input_, output_;
    std::vector<int> counts_, displacements_;
};

}  // namespace methane::tune
