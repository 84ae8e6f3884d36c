// The collectives as the rooms above see them. Callers have checked the arguments.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coll/jobs.hpp"
#include "device/activity.hpp"
#include "device/request.hpp"
#include "device/team.hpp"

namespace methane::coll {

// Reads the settings and the tuning file. Call it before device::start(); it throws if they are wrong.
void open(ThreadLevel level);
// Collective over the job, after device::start(). Throws if this rank and rank 0 differ in what open() read.
void check_agreement();
void close();
// The highest thread level that all the modules in use support, if open() was given `level`.
ThreadLevel highest_thread_level(ThreadLevel level);

// Only the library itself runs collectives inside one group of an inter-communicator.
enum class Among { all, local_group };

// `Job` is any struct of jobs.hpp. A request keeps the team, the datatypes and the op alive, and has its own
// copy of every array. It wakes `observer` when it is done.
template <typename Job>
void run(device::Team& team, const Job& job, Among among = Among::all, Caller caller = Caller::library);
template <typename Job>
device::RequestPtr start(device::Team& team, const Job& job, Among among = Among::all,
                         device::Activity* observer = nullptr, Caller caller = Caller::library);

// Info keys and their values. Keys that fail is_hint() are ignored.
using Hints = std::vector<std::pair<std::string, std::string>>;
bool is_hint(std::string_view key);

// A persistent request, which counts as done until Request::start(). `hints` add to the team's.
template <typename Job>
device::RequestPtr prepare(device::Team& team, const Job& job, const Hints& hints = {});

// Adds to the team's hints, or throws ErrorClass::info_value and changes nothing. Every rank must
// pass the same. It waits for the team's nonblocking calls, whose stages the hints could otherwise change.
void set_hints(device::Team& team, const Hints& hints);

// Calls are compared between the ranks as they run; see agreement/. These find what only shows afterwards.
// For a team that the program is through with: a mismatch that no call has reported.
std::optional<Error> settle(device::Team& team);
// Counts MPI_Finalize as a call, so that a rank that waits in one more is told what this one did.
void note_finalize(device::Team& world);
// Once all ranks have made their last call: the same, for all teams.
std::optional<Error> settle_all();

// What ran the team's latest call, as a setting would name it. Empty before the first.
std::string last_algorithm(device::Team& team);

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
