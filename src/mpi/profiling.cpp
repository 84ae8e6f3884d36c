#include "mpi/profiling.hpp"

#include <algorithm>
#include <cstdio>
#include <optional>

#include "base/host.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "coll/selection/catalog.hpp"
#include "device/messaging.hpp"
#include "device/network_access.hpp"
#include "device/progress.hpp"
#include "device/statistics.hpp"
#include "diagnosis/record.hpp"
#include "diagnosis/status_socket.hpp"
#include "diagnosis/summary.hpp"
#include "diagnosis/trace_file.hpp"
#include "mpi/comm_from_groups.hpp"
#include "pmi/client.hpp"

namespace methane::profiling {
namespace {

using diagnosis::Nanoseconds;
using diagnosis::RankProfile;
using diagnosis::TraceEvent;

constexpr std::string_view agreement_key = "profile";
constexpr int clock_readings = 8;
constexpr Count events_per_message = 4096;

struct State {
    diagnosis::Recorder recorder{settings().trace->empty() ? 0 : *settings().trace_events};
    std::optional<diagnosis::TraceFile> trace;  // on rank 0
};
State* state = nullptr;  // never destroyed: programs call MPI from exit handlers

bool is_asked_for() { return *settings().profile || !settings().trace->empty(); }

bool profiles(int rank) try { return !pmi::client().get(rank, agreement_key).empty(); } catch (const Error&) {
    return false;
}

std::vector<diagnosis::NamedCount> paths_used() {
    const device::Statistics sums = device::statistics();
    const netmod::Netmod* const netmod = device::active_netmod();
    return {{"shared memory", sums.shm.messages_sent, sums.shm.bytes_sent},
            {fmt::format("network ({})", netmod ? netmod->name : ""), sums.netmod.messages_sent,
             sums.netmod.bytes_sent}};
}

std::vector<diagnosis::NamedCount> algorithms_run() {
    std::vector<diagnosis::NamedCount> all;
    for (const coll::Collective collective : coll::all_collectives()) {
        for (const coll::Algorithm* algorithm : coll::algorithms_of(collective)) {
            const auto runs = static_cast<Count>(coll::runs_of(collective, *algorithm));
            if (runs > 0)
                all.push_back({fmt::format("{}: {}", coll::name_of(collective), algorithm->name), runs});
        }
    }
    return all;
}

// The conversation between rank 0 and one other.
class Line {
public:
    Line(device::Team& team, int peer) : team_(team), peer_{peer, 0} {}

    void send(const void* data, Count size) const { device::send(team_, bytes_at(data, size), peer_); }
    void receive(void* data, Count size) const {
        device::Status status;
        device::receive(team_, bytes_at(data, size), peer_, status);
    }
    void send(Count number) const { send(&number, sizeof number); }
    Count receive() const {
        Count number = 0;
        receive(&number, sizeof number);
        return number;
    }

private:
    device::Team& team_;
    device::Address peer_;
};

// How far the peer's clock is ahead, judged by the quickest of a few exchanges. The first tells it that its
// turn has come, so that rank 0 holds one rank's data at a time.
Nanoseconds measure_clock(const Line& line) {
    Nanoseconds quickest = INT64_MAX, offset = 0;
    for (int reading = 0; reading < clock_readings; ++reading) {
        const Nanoseconds asked = diagnosis::now();
        line.send(0);
        const Nanoseconds theirs = line.receive(), took = diagnosis::now() - asked;
        // Within the error of the measurement, the clock is the same.
        if (took < quickest)
            offset = std::abs(theirs - asked - took / 2) <= took / 2 ? 0 : theirs - asked - took / 2;
        quickest = std::min(quickest, took);
    }
    return offset;
}

void send_to_first_rank(const Line& line) {
    for (int reading = 0; reading < clock_readings; ++reading) {
        line.receive();
        line.send(diagnosis::now());
    }
    const std::string profile = diagnosis::encode(state->recorder.profile());
    line.send(std::ssize(profile));
    line.send(profile.data(), std::ssize(profile));
    const std::vector<TraceEvent>& events = state->recorder.events();
    for (Count first = 0; first < std::ssize(events); first += events_per_message) {
        line.receive();
        line.send(&events[first],
                  std::min(events_per_message, std::ssize(events) - first) * Count{sizeof(TraceEvent)});
    }
}

// A full disk must not keep the other ranks waiting, nor fail a job that has done its work.
template <typename Write>
void write_trace(Write write) {
    try {
        if (state->trace) write(*state->trace);
    } catch (const Error& error) {
        log_line("{}", error.what());
        state->trace.reset();
    }
}

class Collector {
public:
    Collector() {
        write_trace([](auto& trace) { trace.begin(); });
        const RankProfile& own = state->recorder.profile();
        const std::span<const TraceEvent> events = state->recorder.events();
        add(own, 0, [&](Count first, Count count) { return events.subspan(first, count); });
    }

    void hear(const Line& line) {
        const Nanoseconds clock_offset = measure_clock(line);
        std::string profile(line.receive(), '\0');
        line.receive(profile.data(), std::ssize(profile));
        std::vector<TraceEvent> events;
        add(diagnosis::decode<RankProfile>(profile), clock_offset, [&](Count, Count count) {
            events.resize(count);
            line.send(0);
            line.receive(events.data(), count * Count{sizeof(TraceEvent)});
            return std::span<const TraceEvent>(events);
        });
    }

    void print() const {
        write_trace([](auto& trace) { trace.end(); });
        std::string text = *settings().profile ? summary_.text() : "";
        if (state->trace)
            text += fmt::format("{}Trace of {} events written to {}; open it at ui.perfetto.dev\n",
                                text.empty() ? "" : "\n", events_, state->trace->path());
        if (state->trace && dropped_ > 0)
            text += fmt::format("{} later calls are not in it; METHANE_TRACE_EVENTS raises the limit\n",
                                dropped_);
        std::fflush(stdout);
        std::fputs(text.c_str(), stderr);
    }

private:
    template <typename Fetch>
    void add(const RankProfile& rank, Nanoseconds clock_offset, Fetch fetch_events) {
        // Other ranks may have started a little before this one.
        constexpr Nanoseconds lead = 100'000'000;
        const Nanoseconds origin = state->recorder.profile().start + clock_offset - lead;
        summary_.add(rank);
        events_ += rank.events;
        dropped_ += rank.events_dropped;
        write_trace([&](auto& trace) { trace.add_rank(rank); });
        for (Count first = 0; first < rank.events; first += events_per_message) {
            const auto events = fetch_events(first, std::min(events_per_message, rank.events - first));
            write_trace([&](auto& trace) { trace.add_events(rank, events, origin); });
        }
    }

    diagnosis::Summary summary_;
    Count events_ = 0, dropped_ = 0;
};

}  // namespace

void open() {
    if (!is_asked_for()) return;
    pmi::Client& launcher = pmi::client();
    state = new State;
    launcher.put(agreement_key, "on");
    if (launcher.rank() != 0 || settings().trace->empty()) return;
    // A spawned job inherits the setting.
    state->trace.emplace(*settings().trace +
                         (launcher.was_spawned() ? "." + diagnosis::digest(launcher.job_name()) : ""));
}

// Each rank asks the next, so if some profile and some do not, one of them finds out.
void start() {
    if (!state) return;
    const pmi::Client& launcher = pmi::client();
    if (const int next = (launcher.rank() + 1) % launcher.size(); !profiles(next))
        throw Error(
            ErrorClass::not_same,
            "this rank has METHANE_PROFILE or METHANE_TRACE and rank {} has neither; set it for all ranks",
            next);
    RankProfile& profile = state->recorder.profile();
    profile.rank = launcher.rank();
    profile.host = host_name();
    profile.start = diagnosis::now();
}

bool is_on() { return state != nullptr; }

void record(const diagnosis::Call& call, Nanoseconds start) {
    state->recorder.add(call, start, diagnosis::now());
}

void note_end() {
    if (!state) return;
    RankProfile& profile = state->recorder.profile();
    profile.end = diagnosis::now();
    profile.paths = paths_used();
    profile.algorithms = algorithms_run();
}

void report() {
    if (!state) return;
    const Ref<device::Team> team = meeting_team(device::whole_job(), "profile");
    if (team->rank() != 0) return send_to_first_rank(Line(*team, 0));
    Collector collector;
    for (int rank = 1; rank < team->size(); ++rank) collector.hear(Line(*team, rank));
    collector.print();
}

}  // namespace methane::profiling
