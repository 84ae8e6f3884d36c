#include "diagnosis/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <string_view>

namespace methane::diagnosis {

int size_class_of(Count bytes) {
    if (bytes == 0) return 0;
    const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes - 1)));
    return std::clamp((bits + 2) / 3, 1, size_classes - 1);
}

// A procedure and its _c form have one name, but perhaps two literals.
Recorder::Known Recorder::look_up(const char* name) {
    if (const auto found = known_.find(name); found != known_.end()) return found->second;
    std::vector<CallTotals>& calls = profile_.calls;
    const std::string_view text = name;
    const auto index =
        std::find_if(calls.begin(), calls.end(), [&](const auto& call) { return call.name == text; }) -
        calls.begin();
    if (index == std::ssize(calls)) calls.push_back({name});
    const bool is_test = text.starts_with("MPI_Test") || text.starts_with("MPI_Request_get_status") ||
                         text == "MPI_Iprobe" || text == "MPI_Improbe" || text == "MPI_Win_test" ||
                         text == "MPI_Parrived";
    return known_[name] = {static_cast<int>(index), is_test};
}

void Recorder::add(const Call& call, Nanoseconds start, Nanoseconds end) {
    static thread_local const int thread = gettid();
    const Guard guard(lock_);
    const Known known = look_up(call.name);
    CallTotals& totals = profile_.calls[known.index];
    ++totals.calls;
    totals.time += end - start;
    if (call.bytes >= 0 && call.family != Family::other) {
        totals.bytes += call.bytes;
        ++profile_.sizes[size_class_of(call.bytes) * families_with_sizes + static_cast<int>(call.family)];
    }
    if (most_events_ > 0) trace({start, end, call.bytes, known.index, call.peer, thread, 1}, known.is_test);
}

void Recorder::trace(const TraceEvent& event, bool is_test) {
    constexpr Nanoseconds longest_gap_in_a_run = 20'000;
    if (is_test && !events_.empty()) {
        TraceEvent& last = events_.back();
        if (last.call == event.call && last.thread == event.thread && last.repeats < INT32_MAX &&
            event.start - last.end < longest_gap_in_a_run) {
            last.end = event.end;
            ++last.repeats;
            return;
        }
    }
    if (std::ssize(events_) == most_events_) {
        ++profile_.events_dropped;
        return;
    }
    events_.push_back(event);
    ++profile_.events;
}

}  // namespace methane::diagnosis
