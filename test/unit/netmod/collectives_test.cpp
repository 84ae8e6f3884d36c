// Conformance: schedules, and collectives by the network's own algorithms.
#include "netmod/collectives.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "conformance.hpp"

namespace methane::netmod {
namespace {

using testing::Each;
using testing::ElementsAre;
using Use = Step::Use;
using Numbers = std::vector<std::int64_t>;

// 10 * left + right on one number, which shows the order of the operands.
constexpr Combine append_digit{
    [](const Combine&, const std::byte* left, const std::byte* right, std::byte* result) noexcept {
        const std::int64_t value = 10 * read_as<std::int64_t>(left) + read_as<std::int64_t>(right);
        std::memcpy(result, &value, sizeof value);
    }};

class Schedules : public Conformance {
protected:
    struct Part {
        Numbers data;
        std::vector<Step> steps;
        Schedule schedule{};
        Outcome outcome{};
    };

    void SetUp() override {
        Conformance::SetUp();
        if (!table->run_schedule) GTEST_SKIP() << "optional";
        to_right = &left->connect(*right, 1);
        to_left = &right->connect(*left, 0);
    }

    Part& start(Side* side, std::uint64_t context, int tag, Numbers data, std::vector<Step> steps) {
        Part& part = parts_.emplace_back(Part{std::move(data), std::move(steps)});
        const int rank = side == left ? 0 : 1;
        part.schedule = {context,      tag, rank, part.steps, std::as_writable_bytes(std::span(part.data)),
                         &append_digit};
        part.outcome.posted(table->run_schedule(*side->worker, part.schedule, part.outcome));
        return part;
    }

    Endpoint *to_right = nullptr, *to_left = nullptr;

private:
    std::deque<Part> parts_;
};

TEST_P(Schedules, EachStepSendsTheDataAsItIsAndCombinesOnTheGivenSide) {
    Part& first =
        start(left, 8, 0, {1}, {{to_right, 1, Use::combine_as_right}, {to_right, 1, Use::combine_as_right}});
    settle();
    EXPECT_EQ(first.outcome.finished, 0);
    Part& second =
        start(right, 8, 0, {2}, {{to_left, 0, Use::combine_as_right}, {to_left, 0, Use::combine_as_left}});
    ASSERT_TRUE(succeeds(first.outcome));
    ASSERT_TRUE(succeeds(second.outcome));
    EXPECT_THAT(first.data, ElementsAre(10 * 12 + 21));
    EXPECT_THAT(second.data, ElementsAre(10 * 12 + 21));
    EXPECT_EQ(left->worker->counters.collectives, 1);
    EXPECT_EQ(left->worker->counters.active_messages, 0);
}

TEST_P(Schedules, EarlyMessagesWaitInOrderForTheirOwnContextAndTag) {
    constexpr std::size_t longest = Schedule::most_bytes / sizeof(std::int64_t);
    constexpr int calls = 400;
    for (int call = 0; call < calls; ++call) {
        start(left, call % 2, call / 2 % 2, Numbers(longest, call), {{.to = to_right}});
    }
    settle();
    for (int stream = 3; stream >= 0; --stream) {
        for (int call = stream; call < calls; call += 4) {
            Part& part = start(right, stream % 2, stream / 2, Numbers(longest), {{.from = 0}});
            ASSERT_TRUE(succeeds(part.outcome));
            ASSERT_THAT(part.data, Each(call));
        }
    }
}

TEST_P(Schedules, DataOfAnotherLengthFailsTheReceiverAndLeavesItsBufferAlone) {
    Part& sender = start(left, 8, 0, {1, 2}, {{.to = to_right}});
    Part& receiver = start(right, 8, 0, {7}, {{.from = 0}});
    ASSERT_TRUE(succeeds(sender.outcome));
    ASSERT_TRUE(eventually([&] { return receiver.outcome.finished > 0; }));
    EXPECT_EQ(receiver.outcome.failure, Schedule::lengths_differ);
    EXPECT_THAT(receiver.data, ElementsAre(7));
}

INSTANTIATE_TEST_SUITE_P(Netmods, Schedules, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace methane::netmod
