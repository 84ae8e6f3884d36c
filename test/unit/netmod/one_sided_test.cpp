// Conformance: regions, put, get, atomics and flushes.
#include <algorithm>
#include <deque>
#include <random>

#include "conformance.hpp"

namespace methane::netmod {
namespace {

template <typename Word>
Word apply(Atomic::Op op, Word value, Word operand, Word expected) {
    switch (op) {
        case Atomic::Op::add: return value + operand;
        case Atomic::Op::bit_and: return value & operand;
        case Atomic::Op::bit_or: return value | operand;
        case Atomic::Op::bit_xor: return value ^ operand;
        case Atomic::Op::swap: return operand;
        case Atomic::Op::compare_and_swap: return value == expected ? operand : value;
    }
    return value;
}

// `right` exposes `memory`, and `left` reaches it as `target`.
class OneSided : public Conformance {
protected:
    void SetUp() override {
        Conformance::SetUp();
        if (table->one_sided_support) support = table->one_sided_support(*left->worker);
        if (!support.put_and_get) GTEST_SKIP() << "optional";
        region_ = table->open_region(*right->worker, memory);
        to_right = &left->connect(*right, 1);
        target = &reach(*to_right);
    }

    void TearDown() override {
        for (RemoteRegion* remote : remotes_) table->close_remote_region(*remote);
        if (region_) table->close_region(*region_);
        Conformance::TearDown();
    }

    RemoteRegion& reach(Endpoint& endpoint) {
        return *remotes_.emplace_back(table->open_remote_region(endpoint, table->pack_key(*region_)));
    }

    testing::AssertionResult flush(Endpoint& endpoint) {
        Outcome flushed;
        flushed.posted(table->flush_endpoint(endpoint, flushed));
        return succeeds(flushed);
    }

    template <typename Word>
    void check_atomics_against_a_model() {
        constexpr std::size_t offset = 5 * sizeof(Word);
        Data model = memory;
        std::mt19937_64 random(11);
        for (int round = 0; round < 120; ++round) {
            const auto op = static_cast<Atomic::Op>(round % 6);
            const bool fetch = op >= Atomic::Op::swap || random() % 2;
            const Word before = read_as<Word>(&model[offset]);
            const Word operand = random(), expected = before + random() % 2;
            Word previous = ~before;
            Outcome done;
            done.posted(table->atomic(
                *target, offset, {op, sizeof(Word), &operand, &expected, fetch ? &previous : nullptr}, done));
            ASSERT_TRUE(succeeds(done));
            ASSERT_EQ(previous, fetch ? before : ~before) << "round " << round;
            ASSERT_TRUE(flush(*to_right));
            const Word after = apply(op, before, operand, expected);
            std::memcpy(&model[offset], &after, sizeof after);
            ASSERT_EQ(read_as<Word>(&memory[offset]), after) << "round " << round;
        }
        EXPECT_TRUE(memory == model);
        EXPECT_EQ(left->worker->counters.atomics, 120);
    }

    OneSidedSupport support;
    Data memory = pattern(3'000'000, 1);
    Endpoint* to_right = nullptr;
    RemoteRegion* target = nullptr;

private:
    Region* region_ = nullptr;
    std::vector<RemoteRegion*> remotes_;
};

constexpr std::size_t lengths[] = {0, 1, 8, 100, 5000, 70'000, 2'000'001};

TEST_P(OneSided, APutsSourceIsFreeOnCompletionAndItsBytesAreThereAfterAFlush) {
    Data model = memory;
    for (const std::size_t length : lengths) {
        const std::size_t offset = 3 + length % 1000;
        Data data = pattern(length, length + 2);
        std::ranges::copy(data, &model[offset]);
        Outcome done;
        done.posted(table->put(*target, offset, data, done));
        ASSERT_TRUE(succeeds(done));
        std::ranges::fill(data, std::byte{0});
        ASSERT_TRUE(flush(*to_right));
        EXPECT_TRUE(memory == model) << length << " bytes";
    }
    EXPECT_EQ(left->worker->counters.puts, std::size(lengths));
    EXPECT_EQ(left->worker->counters.active_messages, 0);
}

TEST_P(OneSided, AGetReadsUpToTheRegionsLastByte) {
    for (const std::size_t length : lengths) {
        Data buffer(length);
        Outcome done;
        done.posted(table->get(*target, memory.size() - length, buffer, done));
        ASSERT_TRUE(succeeds(done));
        EXPECT_TRUE(std::ranges::equal(buffer, std::span(memory).last(length))) << length << " bytes";
    }
    EXPECT_EQ(left->worker->counters.gets, std::size(lengths));
}

TEST_P(OneSided, AWorkersFlushCoversManyPutsToSeveralPeers) {
    Side& third = add_side();
    const Data data = pattern(memory.size(), 9);
    Data other_memory(memory.size());
    Region& other_region = *table->open_region(*third.worker, other_memory);
    RemoteRegion& other_target =
        *table->open_remote_region(left->connect(third, 2), table->pack_key(other_region));
    constexpr std::size_t piece = 1500;
    std::deque<Outcome> puts;
    for (std::size_t offset = 0; offset < data.size(); offset += piece) {
        for (RemoteRegion* to : {target, &other_target}) {
            Outcome& done = puts.emplace_back();
            done.posted(table->put(*to, offset, Bytes(data).subspan(offset, piece), done));
        }
    }
    Outcome flushed;
    flushed.posted(table->flush_worker(*left->worker, flushed));
    ASSERT_TRUE(succeeds(flushed));
    EXPECT_TRUE(memory == data);
    EXPECT_TRUE(other_memory == data);
    for (const Outcome& done : puts) ASSERT_TRUE(succeeds(done));
    table->close_remote_region(other_target);
    table->close_region(other_region);
}

TEST_P(OneSided, AFlushOfNothingCompletes) { EXPECT_TRUE(flush(*to_right)); }

TEST_P(OneSided, AtomicsOnFourBytesMatchAModel) {
    if (!support.atomics) GTEST_SKIP() << "optional";
    check_atomics_against_a_model<std::uint32_t>();
}

TEST_P(OneSided, AtomicsOnEightBytesMatchAModel) {
    if (!support.atomics) GTEST_SKIP() << "optional";
    check_atomics_against_a_model<std::uint64_t>();
}

TEST_P(OneSided, TheOwnerAndAPeerDrawDistinctNumbersFromOneCounter) {
    if (!support.atomics) GTEST_SKIP() << "optional";
    RemoteRegion* const routes[] = {target, &reach(right->connect(*right, 1))};
    std::fill_n(memory.begin(), 8, std::byte{0});
    const std::uint64_t one = 1;
    std::vector<std::uint64_t> drawn(400);
    std::vector<Outcome> draws(drawn.size());
    for (std::size_t index = 0; index < drawn.size(); ++index) {
        const Atomic draw{Atomic::Op::add, sizeof one, &one, nullptr, &drawn[index]};
        draws[index].posted(table->atomic(*routes[index % 2], 0, draw, draws[index]));
    }
    for (const Outcome& draw : draws) ASSERT_TRUE(succeeds(draw));
    std::ranges::sort(drawn);
    for (std::size_t index = 0; index < drawn.size(); ++index) ASSERT_EQ(drawn[index], index);
}

INSTANTIATE_TEST_SUITE_P(Netmods, OneSided, testing::ValuesIn(variants()), testing::PrintToStringParamName());

}  // namespace
}  // namespace methane::netmod
