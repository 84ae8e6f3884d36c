// Learns how long a thread should leave the rings alone after it has sent something.
//
// A poll that comes before the answer takes the ring's next cache line from the peer that is about to write it.
// The line then has to go back, and come again: three crossings where one would do.
#pragma once

#include <algorithm>
#include <utility>

namespace methane::device {

class AnswerForecast {
public:
    void note_send() { has_sent_ = true; }

    // At the start of a wait. If it returns true, pause and then report how the polls went.
    bool applies() {
        if (!std::exchange(has_sent_, false)) return false;
        if (waits_to_sit_out_ == 0) return true;
        --waits_to_sit_out_;
        return false;
    }
    int pauses() const { return delay_ / steps_per_pause; }

    // The delay settles where about one answer in ten is narrowly missed. If they are too unsteady for that,
    // it is dropped for a while.
    void note_empty_polls(int polls) {
        if (polls == 0 || polls > polls_of_a_narrow_miss) {
            delay_ = std::max(delay_ - 1, 0);
        } else if ((delay_ += steps_per_miss) > most_pauses * steps_per_pause) {
            delay_ = 0;
            waits_to_sit_out_ = 2048;
        }
    }

private:
    static constexpr int steps_per_pause = 64, steps_per_miss = 8, most_pauses = 14, polls_of_a_narrow_miss = 24;

    bool has_sent_ = false;
    int delay_ = 0, waits_to_sit_out_ = 0;
};

[[gnu::visibility("hidden"), gnu::tls_model("initial-exec")]] inline constinit thread_local AnswerForecast answer_forecast;

}  // namespace methane::device
