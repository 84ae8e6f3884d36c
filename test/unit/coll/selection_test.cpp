#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/settings.hpp"
#include "coll/selection/catalog.hpp"
#include "coll/selection/selector.hpp"

namespace methane::coll {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

std::string choice_error(Collective collective, std::string_view text) {
    return error_of([&] { parse_choice(collective, text); });
}
std::string tuning_error(const std::string& text) {
    return error_of([&] { parse_tuning(text, "t.json"); });
}

Explanation decide(const Shape& shape, const Hints& hints = {},
                   const std::string& tuning = R"({"version": 1, "rules": []})") {
    const Policy policy(ThreadLevel::single,
                        std::make_shared<std::vector<TunedRule>>(parse_tuning(tuning, "t.json")), hints);
    return Selector(policy, shape).explain(shape);
}

TEST(Placement, SortsRanksByNode) {
    const Placement placement(std::vector{7, 3, 7, 3, 7});
    EXPECT_EQ(placement.nodes(), 2);
    EXPECT_EQ(placement.facts(), Fact::two_levels);
    EXPECT_EQ(placement.member(0, 2), 4);
    EXPECT_EQ(placement.leader_of(1), 1);
    EXPECT_EQ(placement.index_in_node(3), 1);
    EXPECT_EQ(Placement(std::vector{5, 5, 2, 2}).facts(),
              Fact::two_levels | Fact::equal_nodes | Fact::consecutive_nodes);
}

TEST(ChoiceText, HasOneSpellingAndOneObject) {
    const Choice& choice = parse_choice(
        Collective::allreduce, " Node_Leaders:segment=65536 (binomial:radix=4, auto, binomial:radix=2)");
    EXPECT_EQ(text_of(choice), "node_leaders:segment=64K(binomial:radix=4,auto,binomial)");
    EXPECT_EQ(&parse_choice(Collective::allreduce, text_of(choice)), &choice);
    EXPECT_EQ(choice.parameters.stages[0]->parameters.radix, 4);
}

TEST(ChoiceText, ErrorsSayWhatIsValid) {
    EXPECT_THAT(choice_error(Collective::scan, "ring"),
                HasSubstr("it has recursive_doubling, linear, chain"));
    EXPECT_THAT(choice_error(Collective::bcast, "binomial:radix=1"), HasSubstr("from 2 to 16"));
    EXPECT_THAT(choice_error(Collective::bcast, "binomial:depth=1"), HasSubstr("it takes radix=2"));
    EXPECT_THAT(choice_error(Collective::bcast, "node_leaders(linear)"),
                HasSubstr("2 stages (bcast, bcast), not 1"));
    EXPECT_THAT(choice_error(Collective::bcast, "node_leaders(linear"), HasSubstr("must end with"));
    EXPECT_THAT(choice_error(Collective::bcast, std::string(2000, '(')), HasSubstr("at most 1024"));
}

TEST(Selection, EveryCallFindsARepeatableRow) {
    for (const RuleSet& set : rule_sets()) {
        const auto policy = Policy::of_process().with({{"methane_coll_rules", std::string(set.name)}});
        for (const auto& [ranks, nodes] : {std::pair{1, 1}, {2, 1}, {2, 2}, {7, 3}, {32, 1}, {4096, 64}}) {
            for (const Collective collective : all_collectives()) {
                for (const Count bytes : {Count{0}, Count{8}, 20 * kibibyte, 64 * mebibyte}) {
                    Shape shape = typical_shape(collective, ranks, nodes, bytes);
                    Selector selector(*policy, shape);
                    for (const Fact lost :
                         {Fact::none, Fact::commutative | Fact::separate_buffers | Fact::blocking}) {
                        shape.facts = shape.facts & ~lost;
                        const Algorithm& row = *selector.choose(shape, lost != Fact::none).algorithm;
                        EXPECT_TRUE(applies(row, shape) && !row.unrepeatable)
                            << name_of(collective) << " " << row.name;
                    }
                }
            }
        }
    }
}

TEST(Selection, ASettingBeatsAHintWhichBeatsTheTuningFileWhichBeatsTheRules) {
    const Shape shape = typical_shape(Collective::allreduce, 8, 2, 64);
    const std::string tuning = R"({"version": 1, "rules": [
        {"collective": "allreduce", "algorithm": "swing", "bytes": [65, null]},
        {"collective": "allreduce", "algorithm": "tree", "ranks": [8, 8], "unless": ["crowded"]}]})";
    const Hints hint = {{"methane_coll_allreduce", "ring"}};
    EXPECT_EQ(text_of(*decide(shape).choice), "node_leaders");
    EXPECT_EQ(text_of(*decide(shape, {}, tuning).choice), "tree");
    EXPECT_THAT(decide(shape, {}, tuning).reason, HasSubstr("line 3"));
    EXPECT_EQ(text_of(*decide(shape, {{"methane_coll_tuned", "bcast, reduce"}}, tuning).choice),
              "node_leaders");
    EXPECT_EQ(text_of(*decide(shape, hint, tuning).choice), "ring");
    settings().find("METHANE_COLL_ALLREDUCE")->assign("generic");
    EXPECT_EQ(text_of(*decide(shape, hint, tuning).choice), "recursive_doubling");
    settings().find("METHANE_COLL_ALLREDUCE")->assign("auto");
}

TEST(Selection, AFallBackSaysWhy) {
    Shape shape = typical_shape(Collective::allreduce, 8, 2, 64);
    EXPECT_THAT(
        decide(shape, {{"methane_coll_allreduce", "node_leaders"}, {"methane_coll_associative", "off"}})
            .passed_over,
        ElementsAre(HasSubstr("associativity is off")));
    shape.facts = shape.facts & ~Fact::commutative;
    EXPECT_THAT(decide(shape, {{"methane_coll_allreduce", "ring"}}).passed_over,
                ElementsAre("ring, from the info key methane_coll_allreduce: it needs a commutative op"));
}

TEST(Selection, WithoutAssociativityPlacementDoesNotMatter) {
    const auto policy = Policy::of_process().with({{"methane_coll_associative", "off"}});
    for (const Collective collective :
         {Collective::reduce, Collective::allreduce, Collective::reduce_scatter, Collective::scan}) {
        for (const Count bytes : {Count{8}, mebibyte}) {
            const auto choice_on = [&](int nodes) {
                const Shape shape = typical_shape(collective, 12, nodes, bytes, true);
                return text_of(Selector(*policy, shape).choose(shape, false));
            };
            for (const int nodes : {1, 3, 5}) EXPECT_EQ(choice_on(nodes), choice_on(12));
        }
    }
}

TEST(Selection, ANamedModuleShutsOutTheOthersAndCrossoversMove) {
    const Shape shape = typical_shape(Collective::bcast, 6, 2, 64);
    EXPECT_EQ(text_of(*decide(shape).choice), "root_node_first");
    EXPECT_THAT(decide(shape, {{"methane_coll_module", "basic"}}).reason, testing::Not(HasSubstr("smp")));
    EXPECT_EQ(decide(shape, {{"methane_coll_module", "basic"}, {"methane_coll_crossover_ranks", "6"}}).reason,
              "the crossover settings (3 to 6 ranks, up to 512 bytes)");
    EXPECT_THAT(error_of([&] {
                    decide(shape, {{"methane_coll_module", "impi"}});
                }),
                HasSubstr("one of basic, smp"));
}

TEST(TuningFile, ReadsWhatItWritesAlsoWithABomAndCrlf) {
    const std::string text = R"({
  "version": 1,
  "rules": [
    {"collective": "bcast", "algorithm": "chain:segment=4K", "ranks": [2, 9], "bytes": [100, null], "when": ["even_size", "blocking"]},
    {"collective": "scan", "algorithm": "linear"}
  ]
}
)";
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : text) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
    const std::vector<TunedRule> rules = parse_tuning(windows, "t.json");
    EXPECT_EQ(tuning_text(rules), text);
    EXPECT_EQ(rules.at(1).line, 5);
}

TEST(TuningFile, ErrorsNameTheLine) {
    const std::string start = "{\"version\": 1,\n\"rules\": [\n{\"collective\": \"bcast\",\n";
    EXPECT_THAT(tuning_error(""), HasSubstr("t.json, line 1: this is not JSON"));
    EXPECT_THAT(tuning_error("{\n\"version\": 2}"), HasSubstr("line 2: this is version 2"));
    EXPECT_THAT(tuning_error(start + "oops\n}]}"), HasSubstr("line 4: this is not JSON"));
    EXPECT_THAT(tuning_error(start + "\"bytes\": [1, 2]}]}"),
                HasSubstr("line 3: an object with \"algorithm\""));
    EXPECT_THAT(tuning_error(start + "\"algorithm\": \"ring\"}]}"),
                HasSubstr("line 4: bcast has no algorithm named"));
    EXPECT_THAT(tuning_error(start + "\"algorithm\": \"chain\",\n\"bytes\": [9, 1]}]}"),
                HasSubstr("line 5: \"bytes\" takes"));
    EXPECT_THAT(tuning_error(start + "\"algorithm\": \"chain\",\n\"when\": [\"x\"]}]}"),
                HasSubstr("line 5: \"x\" is not a fact"));
    EXPECT_THAT(tuning_error(start + "\"algorithm\": \"chain\"},\n7\n]}"),
                HasSubstr("line 5: an object with"));
    EXPECT_THAT(tuning_error(std::string(100000, '[')), HasSubstr("nest more than"));
    EXPECT_THAT(error_of([] { read_tuning_file("/dev/zero"); }), HasSubstr("too large"));
    EXPECT_THAT(error_of([] { read_tuning_file("no/such.json"); }), HasSubstr("no/such.json: No such file"));
}

}  // namespace
}  // namespace methane::coll
