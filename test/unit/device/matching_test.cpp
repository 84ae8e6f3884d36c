#include "device/matching.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace methane::device {
namespace {

// Drives a queue and a plain list, searched from the front, with the same random pushes, removals and finds.
template <typename Queue>
void compare_with_list(unsigned seed, bool entries_are_receives) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const unsigned tags = 1 + below(200), wildcard_odds = 2 + below(20);
    const auto draw = [&](bool is_receive) {
        Envelope envelope{static_cast<std::uint64_t>(below(2)), below(4), below(tags) << below(2) * 16};
        if (is_receive && below(wildcard_odds) == 0) envelope.source = any_source;
        if (is_receive && below(wildcard_odds) == 0) envelope.tag = any_tag;
        return envelope;
    };

    Queue queue;
    std::list<MatchEntry> model;
    for (int step = 0; step < 4000; ++step) {
        const bool is_filling = step / 500 % 2 == 0;
        if (below(10) < (is_filling ? 8 : 2)) {
            queue.push(model.emplace_back(draw(entries_are_receives)));
            continue;
        }
        const Envelope other = draw(!entries_are_receives);
        auto expected = std::find_if(model.begin(), model.end(), [&](const MatchEntry& entry) {
            return entries_are_receives ? matches(entry.envelope, other) : matches(other, entry.envelope);
        });
        ASSERT_EQ(queue.find(other), expected == model.end() ? nullptr : &*expected)
            << "seed " << seed << ", step " << step;
        if (model.empty()) continue;
        if (expected == model.end())
            expected = std::next(model.begin(), below(model.size()));  // a cancellation
        queue.remove(*expected);
        model.erase(expected);
    }
}

TEST(Matching, MessageFindsTheOldestReceiveThatTakesIt) {
    for (unsigned seed = 0; seed < 40; ++seed) compare_with_list<PostedReceives>(seed, true);
}

TEST(Matching, ReceiveFindsTheOldestMessageThatItTakes) {
    for (unsigned seed = 0; seed < 40; ++seed) compare_with_list<UnexpectedMessages>(seed, false);
}

}  // namespace
}  // namespace methane::device
