#include "device/way_chooser.hpp"

#include <gtest/gtest.h>

#include <map>

namespace methane::device {
namespace {

constexpr Count cache = 32 * mebibyte;

// A made-up machine on which each way takes a fixed time.
struct Machine {
    std::map<Way, int> run(int messages, const std::map<Way, Clock::duration>& times,
                           bool kernel_copy_allowed = true) {
        std::map<Way, int> uses;
        for (int message = 0; message < messages; ++message) {
            const Way way = chooser.begin(size, kernel_copy_allowed, now);
            chooser.end(now += times.at(way));
            ++uses[way];
        }
        return uses;
    }

    Count size = mebibyte;
    WayChooser chooser{false, cache};
    Clock::time_point now{};
};

const std::map<Way, Clock::duration> near = {
    {Way::packets, 20us}, {Way::uncached_packets, 50us}, {Way::kernel_copy, 30us}};
const std::map<Way, Clock::duration> far = {
    {Way::packets, 90us}, {Way::uncached_packets, 50us}, {Way::kernel_copy, 35us}};

TEST(WayChooser, FollowsTheFastestWayAsTheMachineChanges) {
    Machine machine;
    const auto loss = [&](const std::map<Way, Clock::duration>& times, Way fastest) {
        const Clock::time_point start = machine.now;
        machine.run(5000, times);
        return (machine.now - start) / (5000.0 * times.at(fastest)) - 1;
    };
    EXPECT_LT(loss(near, Way::packets), 0.03);
    EXPECT_LT(loss(far, Way::kernel_copy), 0.03);
    EXPECT_LT(loss(near, Way::packets), 0.05);
}

TEST(WayChooser, AFewMessagesPayForNoTrial) { EXPECT_EQ(Machine().run(4, near)[Way::packets], 4); }

TEST(WayChooser, FindsTheFastestWayWithinEightMessages) {
    Machine machine;
    machine.run(8, far);
    EXPECT_EQ(machine.run(1, far)[Way::kernel_copy], 1);
    EXPECT_GE(machine.run(32, far)[Way::kernel_copy], 24) << "the others get second chances";
}

TEST(WayChooser, AWayThatWasSlowWhileColdGetsAnotherChanceSoon) {
    Machine machine;
    machine.run(8, near);
    EXPECT_GT(machine.run(100, {{Way::packets, 20us},
                                {Way::uncached_packets, 50us},
                                {Way::kernel_copy, 10us}})[Way::kernel_copy],
              70);
}

TEST(WayChooser, ANewSizeStartsWithTheBestWayOfTheLast) {
    Machine machine;
    machine.run(100, far);
    EXPECT_EQ(machine.chooser.begin(4 * mebibyte, true, machine.now), Way::kernel_copy);
}

TEST(WayChooser, WhatOverflowsTheCacheIsCopiedOnceUntilTwoCopiesProveFaster) {
    Machine machine{.size = cache};
    EXPECT_EQ(machine.run(12, near)[Way::kernel_copy], 12);
    EXPECT_GT(machine.run(100, near)[Way::packets], 80);
    EXPECT_EQ(Machine{.size = cache}.run(100, far, false)[Way::kernel_copy], 0);
}

TEST(WayChooser, BetweenNearCoresOnlyALoneLongMessageStartsWithTwoCopies) {
    Machine machine{.size = cache};
    machine.chooser.note_distance(true);
    EXPECT_EQ(machine.run(12, near)[Way::packets], 12);

    machine = {};
    machine.chooser.note_distance(true);
    constexpr int stream = 64;
    for (int message = 0; message < stream; ++message) machine.chooser.begin(2 * mebibyte, true, machine.now);
    for (int message = 0; message < stream; ++message) machine.chooser.end(machine.now += 50us);
    EXPECT_EQ(machine.chooser.begin(2 * mebibyte, true, machine.now), Way::kernel_copy);
}

TEST(WayChooser, AnExchangeIsJudgedByWhenBothDirectionsEnd) {
    WayChooser chooser{false, cache};
    Clock::time_point now;
    EXPECT_FALSE(chooser.join(mebibyte));
    int by_packets = 0;
    for (int exchange = 0; exchange < 1000; ++exchange) {
        const bool packets = chooser.begin(mebibyte, true, now) == Way::packets;
        by_packets += packets ? 1 : 0;
        ASSERT_TRUE(chooser.join(mebibyte));
        chooser.end(now + (packets ? 50us : 30us));
        chooser.end(now += packets ? 50us : 65us);
    }
    EXPECT_GT(by_packets, 950);
}

TEST(WayChooser, AKernelCopyMustWinClearlyUnlessItLeavesTheDataWithItsReceiver) {
    for (const bool is_waived : {false, true}) {
        WayChooser chooser{false, cache};
        Clock::time_point now;
        int by_kernel = 0;
        for (int message = 0; message < 1000; ++message) {
            const bool kernel = chooser.begin(mebibyte, true, now) == Way::kernel_copy;
            by_kernel += kernel ? 1 : 0;
            if (kernel && is_waived) chooser.waive_surcharge();
            chooser.end(now += kernel ? 45us : 50us);
        }
        EXPECT_NEAR(by_kernel, is_waived ? 1000 : 0, 80);
    }
}

TEST(WayChooser, OneSideOfAnExchangeFollowsTheOther) {
    WayChooser follower(true, cache);
    follower.begin(mebibyte, true, {});
    follower.join(mebibyte);
    follower.note_peers_choice(Way::kernel_copy);
    follower.end({});
    follower.end({});
    EXPECT_EQ(follower.begin(mebibyte, true, {}), Way::kernel_copy);
    follower.end({});
    EXPECT_EQ(follower.begin(mebibyte, true, {}), Way::packets) << "the exchanges have ended";
}

TEST(WayChooser, IsNotMisledByThePiecesOfAStep) {
    WayChooser chooser{false, cache};
    Clock::time_point now;
    int steps_by_kernel = 0;
    for (int step = 0; step < 500; ++step) {
        for (const int length : {4, 2}) {
            Way way{};
            for (int message = 0; message < length; ++message) way = chooser.begin(300 * kibibyte, true, now);
            for (int message = 0; message < length; ++message)
                chooser.end(now += (length == 4 ? far : near).at(way));
            steps_by_kernel += length == 4 && way == Way::kernel_copy ? 1 : 0;
        }
    }
    EXPECT_GT(steps_by_kernel, 460);
}

TEST(WayChooser, LearnsAnewWhenStepsBecomeShorter) {
    Machine machine;
    for (int step = 0; step < 100; ++step) {
        Way way{};
        for (int message = 0; message < 4; ++message)
            way = machine.chooser.begin(mebibyte, true, machine.now);
        for (int message = 0; message < 4; ++message) machine.chooser.end(machine.now += far.at(way));
    }
    machine.run(20, near);
    EXPECT_GT(machine.run(100, near)[Way::packets], 90);
}

TEST(WayChooser, JudgesAWayOnlyOnceThePeerHasFollowedAndTheCachesHaveSettled) {
    WayChooser leader{false, cache};
    Clock::time_point now;
    Way last = Way::packets, before_last = last;
    int by_kernel = 0;
    for (int exchange = 0; exchange < 100; ++exchange) {
        const Way way = leader.begin(mebibyte, true, now);
        leader.join(mebibyte);
        leader.note_peers_choice(last);
        leader.end(now);
        leader.end(now += way == last && way == before_last ? far.at(way) : 100us);
        before_last = std::exchange(last, way);
        by_kernel += way == Way::kernel_copy ? 1 : 0;
    }
    EXPECT_GT(by_kernel, 80);
}

TEST(WayChooser, OneStallDoesNotBringTheTrialsForward) {
    Machine machine{.size = cache};
    machine.run(1, far);
    machine.run(1, {{Way::kernel_copy, 5ms}});
    EXPECT_EQ(machine.run(10, far)[Way::kernel_copy], 10);
}

TEST(WayChooser, NeverPicksADeniedWay) {
    Machine machine;
    std::map<Way, int> uses = machine.run(5000, far, false);
    EXPECT_EQ(uses[Way::kernel_copy], 0);
    EXPECT_GT(uses[Way::uncached_packets], 4850);
}

}  // namespace
}  // namespace methane::device
