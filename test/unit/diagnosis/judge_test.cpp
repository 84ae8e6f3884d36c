#include "diagnosis/judge.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "base/error.hpp"
#include "diagnosis/record.hpp"

namespace methane::diagnosis {
namespace {

using enum Judge::Verdict;

// Ranks that pass tokens on, poll and are asked in any order, so any of them may be starved for any time.
class Model {
public:
    Model(unsigned seed, int size) : random_(seed), ranks_(size), inbox_(size) {
        for (Snapshot& rank : ranks_) rank.is_stalled = true;
        inbox_[pick(size)] = 1;
        hops_left_ = pick(12);
    }

    bool is_deadlocked() const { return std::count(inbox_.begin(), inbox_.end(), 0) == std::ssize(inbox_); }

    std::vector<Snapshot> canvass() {
        std::vector<Snapshot> round;
        round.reserve(ranks_.size());
        for (const Snapshot& rank : ranks_) {
            const int starved = pick(2 * std::ssize(ranks_));
            for (int steps = pick(12); steps > 0; --steps)
                if (const int next = pick(std::ssize(ranks_)); next != starved) poll(next);
            round.push_back(rank);
        }
        return round;
    }

private:
    int pick(long bound) { return static_cast<int>(random_() % bound); }

    // A look that was under way when the token came may still miss it.
    void poll(int rank) {
        if (inbox_[rank] != 2) ++ranks_[rank].looks;
        if (inbox_[rank] == 0 || inbox_[rank]++ == 1) return;
        inbox_[rank] = 0;
        ++ranks_[rank].stall;
        if (hops_left_-- > 0) inbox_[pick(std::ssize(ranks_))] = 1;
    }

    std::mt19937 random_;
    std::vector<Snapshot> ranks_;
    std::vector<int> inbox_;
    int hops_left_;
};

TEST(Judge, FindsEveryDeadlockOfAModelAndNothingElse) {
    for (unsigned seed = 0; seed < 3000; ++seed) {
        Model job(seed, 1 + static_cast<int>(seed % 6));
        Judge judge;
        int rounds = 0;
        while (rounds < 1000 && judge.hear(job.canvass()) != deadlock) ++rounds;
        ASSERT_LT(rounds, 1000) << seed;
        ASSERT_TRUE(job.is_deadlocked()) << seed;
    }
}

TEST(Judge, WaitsForARankThatHasNotLookedAndIsUnsureWhileThereIsADoubt) {
    std::vector<Snapshot> round(2);
    for (Snapshot& rank : round) rank.is_stalled = true;
    round[1].doubt = "a thread";
    Judge judge;
    const auto hear_often = [&](int looking_ranks) {
        Judge::Verdict verdict = undecided;
        for (int repeat = 0; repeat < 10; ++repeat) {
            for (int rank = 0; rank < looking_ranks; ++rank) ++round[rank].looks;
            verdict = judge.hear(round);
        }
        return verdict;
    };
    EXPECT_EQ(hear_often(1), undecided);
    EXPECT_EQ(hear_often(2), unsure);
    round[1].doubt.clear();  // the thread may have sent something before it ended
    EXPECT_EQ(judge.hear(round), undecided);
    EXPECT_EQ(hear_often(2), deadlock);
}

TEST(RankSet, KeepsAnySetAndNamesRegularOnesBriefly) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 500; ++trial) {
        std::set<int> ranks;
        for (unsigned count = random() % 30; count > 0; --count)
            ranks.insert(static_cast<int>(random() % 40));
        const std::vector<int> list(ranks.begin(), ranks.end());
        EXPECT_EQ(decode<RankSet>(encode(RankSet(list))).ranks(), list);
    }
    EXPECT_EQ(RankSet({3}).text(), "rank 3");
    EXPECT_EQ(RankSet({9, 0, 1, 2, 5}).text(), "ranks 0-2, 5, 9");
    EXPECT_EQ(RankSet({0, 2, 4, 6, 8}).text(), "ranks 0, 2, ..., 8");
}

TEST(Record, KeepsAnyTextAndRefusesALineThatIsCutShort) {
    Snapshot snapshot;
    snapshot.waits.emplace_back().goal = "on \"two\nlines\" 100%";
    const std::string line = encode(snapshot);
    EXPECT_EQ(line.find('\n'), std::string::npos);
    EXPECT_EQ(decode<Snapshot>(line).waits.at(0).goal, snapshot.waits[0].goal);
    for (std::size_t length = 0; length < line.size(); ++length)
        EXPECT_THROW(decode<Snapshot>(line.substr(0, length)), Error);
}

}  // namespace
}  // namespace methane::diagnosis
