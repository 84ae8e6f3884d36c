// Learns how long a thread should leave shared memory alone after it has sent something.
//
// A poll that comes before the answer takes its cache line from the peer that is about to write it. The line
// then has to go back, and come again: three crossings where one would do.
#pragma once

#include <algorithm>
#include <utility>

#include "base/cpu.hpp"

namespace methane::device {

class AnswerForecast {
public:
    void note_send() { has_sent_ = true; }

    // Before a wait's first poll. Returns how many pauses it made.
    int pause() {
        if (!std::exchange(has_sent_, false)) return 0;
        if (waits_to_sit_out_ > 0) {
            --waits_to_sit_out_;
            return 0;
        }
        has_paused_ = true;
        const int pauses = delay_ / steps_per_pause;
        for (int left = pauses; left > 0; --left) cpu_relax();
        return pauses;
    }

    // Once the answer is there. The delay settles where about one answer in ten is narrowly missed. If they
    // come too late or too unsteadily for that, it is dropped for a while.
    void note_empty_polls(int polls) {
        constexpr int steps_per_miss = 8, most_pauses = 14, rest = 2048;
        if (!std::exchange(has_paused_, false)) return;
        if (polls == 0 || polls > polls_of_a_narrow_miss) {
            delay_ = std::max(delay_ - 1, 0);
        } else if ((delay_ += steps_per_miss) > most_pauses * steps_per_pause) {
            delay_ = 0;
            waits_to_sit_out_ = rest;
        }
    }

    // For a wait that has ended without that answer.
    void forget_pause() { has_paused_ = false; }

    // pause() and note_empty_polls() around a short spin. Returns whether the answer is there.
    template <typename Condition>
    [[gnu::always_inline]] bool spin_until(const Condition& is_there) {
        pause();
        int polls = 0;
        for (; polls <= polls_of_a_narrow_miss && !is_there(); ++polls) cpu_relax();
        note_empty_polls(polls);
        return polls <= polls_of_a_narrow_miss;
    }

private:
    static constexpr int polls_of_a_narrow_miss = 23;
    static constexpr int steps_per_pause = 64;

    bool has_sent_ = false, has_paused_ = false;
    int delay_ = 0, waits_to_sit_out_ = 0;
};

// For what this thread sends through rings.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] inline constinit thread_local AnswerForecast ring_forecast;

}  // namespace methane::device
