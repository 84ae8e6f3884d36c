// The tuner's judgement, on made-up times.
#include "tools/tune/contest.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "coll/selection/catalog.hpp"
#include "tools/tune/candidates.hpp"
#include "tools/tune/report.hpp"

namespace methane::tune {
namespace {

using coll::Collective;
using testing::HasSubstr;

const coll::Choice* bcast(std::string_view text) { return &parse_choice(Collective::bcast, text); }

// The default is binomial. The model gives microseconds for a choice's nth sample, or 0 if it does not apply.
class ModelStopwatch final : public Stopwatch {
public:
    using Model = std::function<double(const std::string& choice, int sample)>;
    explicit ModelStopwatch(Model model) : model_(std::move(model)) {}

    Timing time(const coll::Choice* wanted, int calls) override {
        const coll::Choice* choice = wanted ? wanted : bcast("binomial");
        const double seconds = 1e-6 * model_(text_of(*choice), samples_[choice]++);
        now_ += seconds * (calls + 1);
        return {seconds > 0 ? choice : bcast("binomial"), seconds};
    }
    double now() const override { return now_; }

private:
    Model model_;
    std::map<const coll::Choice*, int> samples_;
    double now_ = 0;
};

Point contest(ModelStopwatch& stopwatch, Deadlines deadlines = {10, 10}) {
    Point point{Collective::bcast, 1024};
    hold_contest(point, {bcast("linear"), bcast("binomial"), bcast("chain")}, stopwatch, deadlines);
    return point;
}

std::string winner(ModelStopwatch::Model model) {
    ModelStopwatch stopwatch(std::move(model));
    return text_of(*contest(stopwatch).tuned.choice);
}

TEST(Contest, TheFastestWinsDespiteOutliers) {
    ModelStopwatch stopwatch([](const std::string& choice, int sample) {
        return sample % 5 == 0 ? 5000 : choice == "chain" ? 50 : choice == "linear" ? 80 : 100;
    });
    const Point point = contest(stopwatch);
    EXPECT_EQ(point.tuned.choice, bcast("chain"));
    EXPECT_DOUBLE_EQ(point.gain(), 2);
}

TEST(Contest, AGainOfFourPercentIsNotEnough) {
    EXPECT_EQ(winner([](const std::string& choice, int) { return choice == "chain" ? 96 : 100; }),
              "binomial");
    EXPECT_EQ(winner([](const std::string& choice, int) { return choice == "chain" ? 94 : 100; }), "chain");
}

TEST(Contest, AWinThatDoesNotRepeatIsDropped) {
    for (const int lucky_samples : {5, 14}) {  // through the heats, and through the first duel
        EXPECT_EQ(winner([&](const std::string& choice, int sample) {
                      return choice == "chain" && sample < lucky_samples ? 50 : 100;
                  }),
                  "binomial");
    }
}

TEST(Contest, NoiseAloneWinsNothing) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial)
        ASSERT_EQ(winner([&](const std::string&, int) { return 100 + random() % 100; }), "binomial");
}

TEST(Contest, ACandidateThatDoesNotApplyIsLeftOut) {
    ModelStopwatch stopwatch([](const std::string& choice, int) { return choice == "chain" ? 0 : 100; });
    const Point point = contest(stopwatch);
    EXPECT_FALSE(point.improved());
    EXPECT_EQ(point.candidates.size(), 2);
    EXPECT_EQ(point.untimed, 0);
}

TEST(Contest, StopsAtTheDeadline) {
    ModelStopwatch stopwatch([](const std::string& choice, int) { return choice == "binomial" ? 1e6 : 1e5; });
    const Point point = contest(stopwatch, {3, 3});
    EXPECT_FALSE(point.improved());
    EXPECT_EQ(point.untimed, 2);
    EXPECT_DOUBLE_EQ(stopwatch.now(), 4);  // a trial and one sample of the default, each after a warm-up
}

TEST(Candidates, AreTheRepeatableRowsEachOnce) {
    for (const Collective collective : coll::all_collectives()) {
        const auto candidates = candidates_for(collective, 16, mebibyte);
        for (const coll::Choice* choice : candidates) {
            EXPECT_FALSE(choice->algorithm->unrepeatable) << text_of(*choice);
            EXPECT_EQ(std::count(candidates.begin(), candidates.end(), choice), 1) << text_of(*choice);
        }
    }
}

TEST(Candidates, VaryOnlyParametersThatMatter) {
    const auto binomials = [](int ranks, Count bytes) {
        std::string texts;
        for (const coll::Choice* choice : candidates_for(Collective::bcast, ranks, bytes)) {
            if (choice->algorithm->name == "binomial") texts += text_of(*choice) + " ";
        }
        return texts;
    };
    EXPECT_EQ(binomials(2, 8), "binomial ");
    EXPECT_EQ(binomials(4, 64 * kibibyte), "binomial binomial:radix=4 binomial:segment=16K ");
}

Point won_by(std::string_view choice, Count bytes) {
    const Timing usual{bcast("binomial"), 4e-6}, tuned{bcast(choice), choice == "binomial" ? 4e-6 : 1e-6};
    return {Collective::bcast, bytes, usual, tuned, {usual, tuned}};
}

TEST(Rules, CoverTheSizesNearEachWinAndJoinTheirNeighbors) {
    const Results results{{4, 2},
                          {won_by("linear", 8), won_by("linear", 32), won_by("binomial", 128),
                           won_by("chain", 512), won_by("chain", mebibyte)}};
    const auto rules = coll::parse_tuning(tuning_text(rules_for(results)), "text");
    std::string covered;
    for (const coll::TunedRule& tuned : rules) {
        covered +=
            fmt::format("{} {}-{} ", text_of(*tuned.choice), tuned.rule.bytes.least, tuned.rule.bytes.most);
        EXPECT_EQ(tuned.rule.ranks, (coll::Interval{4, 4}));
        EXPECT_EQ(tuned.rule.nodes, (coll::Interval{2, 2}));
    }
    EXPECT_EQ(covered, "linear 0-64 chain 257-2048 chain 262144-4194304 ");
    EXPECT_THAT(conclusion(results), HasSubstr("in 4 of 5 cases. The gain over the defaults is 3.03x"));
}

TEST(Report, EscapesTheNamesOfPlugIns) {
    const coll::Algorithm row{.name = "<b>&\"", .summary = "", .run = {}};
    const coll::Choice choice{&row};
    Point point = won_by("linear", 8);
    point.tuned.choice = point.candidates[1].choice = &choice;
    const std::string page = html_report({{2, 1}, {point}});
    EXPECT_THAT(page, HasSubstr("<td class=\"name\">&lt;b&gt;&amp;&quot;<td>1 us<td>4.00x"));
    EXPECT_THAT(page, testing::Not(HasSubstr(row.name)));
}

}  // namespace
}  // namespace methane::tune
