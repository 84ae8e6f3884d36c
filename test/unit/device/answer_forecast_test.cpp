#include "device/answer_forecast.hpp"

#include <gtest/gtest.h>

#include <random>

namespace methane::device {
namespace {

// Time is counted in pauses, and a poll takes one.
struct Tally {
    int paused = 0, misses = 0;
};

template <typename Arrival>
Tally wait_often(AnswerForecast& forecast, int waits, Arrival arrival) {
    Tally tally;
    for (int wait = 0; wait < waits; ++wait) {
        forecast.note_send();
        const int paused = forecast.pause(), polls = std::max(arrival() - paused, 0);
        forecast.note_empty_polls(polls);
        tally.paused += paused;
        tally.misses += polls > 0 ? 1 : 0;
    }
    return tally;
}

TEST(AnswerForecast, PausesUntilASteadyAnswerIsThereAndNoLonger) {
    AnswerForecast forecast;
    for (const int arrival : {4, 9, 2}) {
        wait_often(forecast, 1000, [=] { return arrival; });
        const Tally tally = wait_often(forecast, 900, [=] { return arrival; });
        EXPECT_NEAR(tally.misses, 100, 2) << arrival;
        EXPECT_NEAR(tally.paused, 900 * arrival - 100, 2) << arrival;
    }
}

TEST(AnswerForecast, NeverPausesForAnswersThatAreThereAlreadyOrFarOff) {
    AnswerForecast forecast;
    EXPECT_EQ(wait_often(forecast, 1000, [] { return 0; }).paused, 0);
    EXPECT_EQ(wait_often(forecast, 1000, [] { return 500; }).paused, 0);
}

TEST(AnswerForecast, UnsteadyAnswersCostLittle) {
    AnswerForecast forecast;
    std::mt19937 random(1);
    std::uniform_int_distribution<int> jitter(-30, 30);
    EXPECT_LT(wait_often(forecast, 100'000, [&] { return jitter(random); }).paused, 200'000);
}

TEST(AnswerForecast, AWaitThatFollowsNoSendDoesNotPause) {
    AnswerForecast forecast;
    wait_often(forecast, 1000, [] { return 4; });
    EXPECT_EQ(forecast.pause(), 0);
}

}  // namespace
}  // namespace methane::device
