// The simulator must itself catch the mistakes that the other tests trust it to catch.
#include <gtest/gtest.h>

#include <set>

#include "simulator/problem.hpp"

namespace methane::simulator {
namespace {

using coll::Task;
using coll::View;

template <typename Action>
std::string failure_of(Action action) {
    try {
        action();
        return "";
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

std::string failure_on_two_ranks(const Simulator::Program& program, const Model& model = {}) {
    return failure_of([&] { Simulator(place(2, 1), model).run(program); });
}

Task send_then_receive(View view) {
    const Buffer nothing;
    co_await view.send(nothing, 1 - view.rank());
    co_await view.receive(nothing, 1 - view.rank());
}

Task send_from_rank_zero(View view, Count bytes, Count room) {
    const coll::Scratch memory(std::max(bytes, room));
    if (view.rank() == 0) co_await view.send(memory.buffer().slice(0, bytes), 1);
    if (view.rank() == 1 && room >= 0) co_await view.receive(memory.buffer().slice(0, room), 0);
}

TEST(Simulator, ReportsRelianceOnBuffering) {
    EXPECT_EQ(failure_on_two_ranks(send_then_receive), "");
    EXPECT_EQ(failure_on_two_ranks(send_then_receive, {.eager_limit = -1}),
              "deadlock of 2 ranks: rank 0 waits for rank 1 to receive");
}

TEST(Simulator, ReportsLostAndTruncatedMessages) {
    EXPECT_EQ(failure_on_two_ranks([](View view) { return send_from_rank_zero(view, 8, -1); }),
              "rank 1 never received a message from rank 0");
    EXPECT_EQ(failure_on_two_ranks([](View view) { return send_from_rank_zero(view, 8, 4); }),
              "rank 0 sent 8 bytes, and rank 1 has room for 4");
}

template <typename Job>
std::string failure_of_row(coll::Run<Job> run, const Problem& problem, const Model& model = {}) {
    const coll::Algorithm row{.name = "broken", .summary = "", .run = run};
    const coll::Choice choice{&row};
    return failure_of([&] { solve(problem, &choice, model); });
}

TEST(Simulator, ReportsWrongResultsAndStrayWrites) {
    const auto idle = [](View, coll::Bcast, const coll::Parameters&) { return Task(); };
    EXPECT_EQ(failure_of_row<coll::Bcast>(idle, {coll::Collective::bcast, place(2, 1)}),
              "rank 1 has a wrong result in block 0");
    const auto overrun = [](View, coll::Allreduce job, const coll::Parameters&) {
        copy(job.input, job.result);
        copy(job.input, job.result.slice(1, 1));
        return Task();
    };
    EXPECT_EQ(failure_of_row<coll::Allreduce>(overrun, {coll::Collective::allreduce, place(1, 1)}),
              "rank 0 wrote outside its result");
}

TEST(Simulator, ReportsABarrierThatDoesNotHold) {
    const auto idle = [](View, coll::Barrier, const coll::Parameters&) { return Task(); };
    EXPECT_EQ(failure_of_row<coll::Barrier>(idle, {coll::Collective::barrier, place(3, 1)}, {.straggler = 1}),
              "a rank left the barrier before all had come");
}

Task note_arrivals(View view, std::vector<int>& order) {
    const Buffer nothing;
    if (view.rank() != 0) {
        co_await view.send(nothing, 0);
        co_return;
    }
    coll::Transfers transfers;
    for (int rank = 1; rank < view.size(); ++rank) transfers.push_back(view.post_receive(nothing, rank));
    while (order.size() < transfers.size()) {
        const int next = co_await view.wait_any(transfers);
        order.push_back(next);
    }
}

TEST(Simulator, ShufflesDeliveryBySeed) {
    const auto order_for = [](std::uint64_t seed) {
        std::vector<int> order;
        Simulator(place(4, 1), {.shuffle = seed}).run([&](View view) { return note_arrivals(view, order); });
        return order;
    };
    std::set<std::vector<int>> orders;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        EXPECT_EQ(order_for(seed), order_for(seed));
        orders.insert(order_for(seed));
    }
    EXPECT_EQ(orders.size(), 6U);
}

Task send_to_other_half(View view) {
    const coll::Scratch memory(1000);
    const int half = view.size() / 2;
    if (view.rank() < half) co_await view.send(memory.buffer(), view.rank() + half);
    if (view.rank() >= half) co_await view.receive(memory.buffer(), view.rank() - half);
}

TEST(Simulator, MakesTheRanksOfANodeShareItsLink) {
    const auto seconds = [](int ranks, int nodes, Count eager_limit) {
        const Model model{.network = {5, 1, 0, 100},
                          .node = {2, 0, 0, 1000},
                          .memory_rate = 2000,
                          .eager_limit = eager_limit};
        return Simulator(place(ranks, nodes), model).run(send_to_other_half).seconds;
    };
    EXPECT_EQ(seconds(8, 8, 1000), 1.5 + 5 + 10 + 1.5);
    EXPECT_EQ(seconds(8, 2, 1000), 1.5 + 5 + 4 * 10 + 1.5);
    EXPECT_EQ(seconds(8, 8, 999), 1 + 3 * 5 + 10 + 1);
    EXPECT_EQ(seconds(8, 1, 1000), 2 + 1);
}

}  // namespace
}  // namespace methane::simulator
