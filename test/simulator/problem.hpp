// A call of any collective with made-up data, run in the simulator and checked against plain loops.
#pragma once

#include <string>

#include "simulator/simulator.hpp"

namespace methane::simulator {

enum class Operation {
    sum,          // the predefined one
    charged_sum,  // a user's op, whose time the model counts
    composition,  // of linear functions, which does not commute
};

enum class Types {
    words,
    // Pairs of words, with gaps or with a lower bound. Outside reductions, each buffer has its own type.
    gapped,
    shifted,
};

struct Problem {
    coll::Collective collective;
    coll::Placement placement;
    Count count = 1;  // words or pairs in a vector or a block; in the v and w forms, the mean
    int root = 0;
    bool in_place = false;
    Operation operation = Operation::sum;
    Types types = Types::words;
    bool cartesian = true;  // the neighbors: a ring and an open dimension, or else a graph with double edges

    std::string text() const;
};

bool is_rooted(coll::Collective collective);

// What selection sees of the problem.
coll::Shape shape_of(const Problem& problem);

// The words in all ranks' buffers, which is most of the memory that a run takes.
Count words_of(const Problem& problem);

// Without a choice, selection picks one. Throws what Simulator::run() throws, and std::runtime_error if a
// result is wrong or any other memory has changed.
Cost solve(const Problem& problem, const coll::Choice* choice, const Model& model = {},
           Count most_messages = coll::unlimited);

}  // namespace methane::simulator
