#pragma once

#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "diagnosis/judge.hpp"
#include "diagnosis/status_socket.hpp"

namespace methane::diagnosis {

// The search for a deadlock, which rank 0 makes while it is stalled itself: if it is not, there is none.
// It asks one rank at a time, so it takes one descriptor. No call blocks.
class Canvass {
public:
    explicit Canvass(RankAddress own) : own_(std::move(own)) {}

    // Goes on as far as it can without waiting. The verdict is `undecided` unless a round has just ended.
    Judge::Verdict advance(const Snapshot& own);
    // Whether advance() would do anything.
    bool is_due() const { return question_ || Clock::now() >= next_round_; }
    // Readable when the rank that was asked has answered; -1 if none was.
    int descriptor() const { return question_ ? question_->descriptor() : -1; }
    void pause(Clock::duration length) { next_round_ = Clock::now() + length; }

    // After a verdict: what it rests on, by rank.
    const std::vector<Snapshot>& round() const { return round_; }

private:
    RankAddress own_;
    Judge judge_;
    std::vector<Snapshot> round_;
    int first_ = 0;  // a round starts with the rank that was last found busy, and so mostly ends there
    int heard_ = 0;
    std::optional<Question> question_;
    Clock::time_point next_round_;
};

}  // namespace methane::diagnosis
