// One rank's record of its MPI calls.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/clock.hpp"
#include "base/concurrency.hpp"
#include "base/constants.hpp"

namespace methane::diagnosis {

using Nanoseconds = std::int64_t;

inline Nanoseconds now() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

enum class Family : std::uint8_t { point_to_point, collective, one_sided, file, other };
inline constexpr int families_with_sizes = static_cast<int>(Family::other);

struct CallTotals {
    std::string name;
    Count calls = 0, bytes = 0;
    Nanoseconds time = 0;

    void fields(auto& visit) { visit(name, calls, bytes, time); }
};

// Class 0 holds the empty messages, and class k those of up to 8^k bytes.
inline constexpr int size_classes = 12;

struct NamedCount {
    std::string name;
    Count count = 0, bytes = 0;

    void fields(auto& visit) { visit(name, count, bytes); }
};

struct RankProfile {
    int rank = 0;
    std::string host;
    Nanoseconds start = 0, end = 0;  // by the rank's own clock
    std::vector<CallTotals> calls;
    std::vector<Count> sizes = std::vector<Count>(std::size_t{size_classes} * families_with_sizes);
    std::vector<NamedCount> paths, algorithms;
    Count events = 0, events_dropped = 0;

    void fields(auto& visit) {
        visit(rank, host, start, end, calls, sizes, paths, algorithms, events, events_dropped);
    }
};

struct TraceEvent {
    Nanoseconds start, end;
    Count bytes;  // -1 if the call has none
    int call;     // an index into RankProfile::calls
    int peer;     // negative if the call has none
    int thread;
    int repeats;  // a run of tests is one event
};

// What the glue knows of a call.
struct Call {
    const char* name;  // a literal
    Family family;
    Count bytes = -1;
    int peer = -1;
};

class Recorder {
public:
    // Keeps the first `most_events` calls for a trace.
    explicit Recorder(Count most_events) : most_events_(most_events) { profile_.start = now(); }

    // Any thread may call it.
    void add(const Call& call, Nanoseconds start, Nanoseconds end);

    RankProfile& profile() { return profile_; }
    const std::vector<TraceEvent>& events() const { return events_; }

private:
    struct Known {
        int index;
        bool is_test;
    };
    Known look_up(const char* name);
    void trace(const TraceEvent& event, bool is_test);

    SpinLock lock_;
    RankProfile profile_;
    std::unordered_map<const char*, Known> known_;
    Count most_events_;
    std::vector<TraceEvent> events_;
};

int size_class_of(Count bytes);

}  // namespace methane::diagnosis
