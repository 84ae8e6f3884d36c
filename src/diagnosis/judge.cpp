#include "diagnosis/judge.hpp"

#include <algorithm>

namespace methane::diagnosis {
namespace {

// The first look may have begun before the snapshot, and a thread checks its condition only before the next.
constexpr std::uint64_t looks_needed = 3;

}  // namespace

std::string doubt_of(const Snapshot& rank) {
    for (const Wait& wait : rank.waits)
        if (!wait.doubt.empty()) return wait.doubt;
    return rank.doubt;
}

Judge::Verdict Judge::hear(std::span<const Snapshot> round) {
    const auto all_marks = [&](auto agrees) {
        return std::equal(round.begin(), round.end(), marks_.begin(), marks_.end(), agrees);
    };
    if (!std::all_of(round.begin(), round.end(), [](const Snapshot& rank) { return rank.is_stalled; })) {
        forget();
        return Verdict::undecided;
    }
    const bool is_unchanged = all_marks([](const Snapshot& rank, const Mark& mark) {
        return rank.stall == mark.stall && doubt_of(rank) == mark.doubt;
    });
    if (!is_unchanged) forget();
    if (rounds_ < 2) {
        ++rounds_;
        marks_.clear();
        marks_.reserve(round.size());
        for (const Snapshot& rank : round) marks_.push_back({rank.stall, rank.looks, doubt_of(rank)});
        return Verdict::undecided;
    }
    if (!all_marks(
            [](const Snapshot& rank, const Mark& mark) { return rank.looks >= mark.looks + looks_needed; }))
        return Verdict::undecided;
    return all_marks([](const Snapshot&, const Mark& mark) { return mark.doubt.empty(); }) ? Verdict::deadlock
                                                                                           : Verdict::unsure;
}

}  // namespace methane::diagnosis
