// The collectives as the rooms above see them. Callers have checked the arguments.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "coll/jobs.hpp"
#include "device/request.hpp"
#include "device/team.hpp"

namespace methane::coll {

// Reads the settings and the tuning file. Call it before device::start(); it throws if they are wrong.
void open(ThreadLevel level);
// Collective over the job, after device::start(). Throws on every rank if ranks differ in what open() read.
void check_agreement();
void close();

// `Job` is any struct of jobs.hpp. A request keeps the team, the datatypes and the op alive, and has its own
// copy of every array.
template <typename Job>
void run(device::Team& team, const Job& job);
template <typename Job>
device::RequestPtr start(device::Team& team, const Job& job);

// Info keys and their values. Only keys that start with "methane_coll_" matter here.
using Hints = std::vector<std::pair<std::string, std::string>>;

// A persistent request, which counts as done until Request::start(). `hints` add to the team's.
template <typename Job>
device::RequestPtr prepare(device::Team& team, const Job& job, const Hints& hints = {});

// Adds to the team's hints, or throws ErrorClass::info_value and changes nothing. Local; every rank must
// pass the same, between the same two collectives.
void set_hints(device::Team& team, const Hints& hints);

// Short forms, for the library's own use. `receive` has room for a block like `send` from each peer.
inline void barrier(device::Team& team) { run(team, Barrier{}); }
inline void bcast(device::Team& team, const Buffer& data, int root) { run(team, Bcast{data, root}); }
inline void allgather(device::Team& team, const ConstBuffer& send, void* receive) {
    run(team, Allgather{send, Blocks::regular({receive, send.count, send.type})});
}
inline void allreduce(device::Team& team, const ConstBuffer& input, void* result, const Op& op) {
    run(team, Allreduce{input, {result, input.count, input.type}, &op});
}

}  // namespace methane::coll
