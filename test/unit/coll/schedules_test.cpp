#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "coll/schedules/butterfly.hpp"
#include "coll/schedules/shifts.hpp"
#include "coll/schedules/timetable.hpp"
#include "coll/schedules/tree.hpp"

namespace methane::coll {
namespace {

std::vector<int> all_ranks(int size) {
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

std::vector<int> children_of(const Tree& tree) {
    std::vector<int> ranks;
    for (const Tree::Child& child : tree.children) ranks.push_back(child.rank);
    return ranks;
}

using TreeOf = std::function<Tree(int rank)>;

// The ranks under `rank`, in the order in which a reduction folds them.
std::vector<int> fold_order(const TreeOf& tree_of, int rank, int size) {
    const Tree tree = tree_of(rank);
    std::vector<int> order = {rank};
    for (int index = tree.children.size() - 1; index >= 0; --index) {
        const Tree::Child child = tree.children[index];
        EXPECT_EQ(tree_of(child.rank).parent, rank);
        EXPECT_EQ(tree_of(child.rank).subtree, child.subtree);
        const std::vector<int> below = fold_order(tree_of, child.rank, size);
        order.insert(child.rank < rank ? order.begin() : order.end(), below.begin(), below.end());
    }
    std::multiset<int> claimed;
    for (int at = tree.subtree.first; at < tree.subtree.end(); ++at) claimed.insert(wrap(at, size));
    EXPECT_EQ(std::multiset<int>(order.begin(), order.end()), claimed);
    return order;
}

void expect_spanning(const TreeOf& tree_of, int size, int root, bool in_rank_order) {
    EXPECT_TRUE(tree_of(root).is_root());
    std::vector<int> order = fold_order(tree_of, root, size);
    if (!in_rank_order) std::sort(order.begin(), order.end());
    EXPECT_EQ(order, all_ranks(size)) << "root " << root;
}

TEST(Trees, SpanAllRanksInRangesAndKeepRankOrderWhereTheyPromiseTo) {
    for (int size = 1; size <= 33; ++size) {
        for (int root = 0; root < size; ++root) {
            for (const int radix : {2, 3, largest_radix}) {
                for (const auto make : {knomial_tree, kary_tree, chain_tree}) {
                    expect_spanning([&](int rank) { return make(rank, size, root, radix); }, size, root,
                                    root == 0);
                }
            }
            expect_spanning([&](int rank) { return in_order_binary_tree(rank, size, root); }, size, root,
                            true);
            if (!std::has_single_bit(static_cast<unsigned>(size))) continue;
            expect_spanning([&](int rank) { return bine_tree(rank, size, root); }, size, root, false);
        }
    }
}

TEST(Trees, HaveTheirKnownShapes) {
    EXPECT_EQ(children_of(knomial_tree(0, 13, 0, 2)), (std::vector{8, 4, 2, 1}));
    EXPECT_EQ(children_of(knomial_tree(0, 13, 0, 3)), (std::vector{9, 6, 3, 2, 1}));
    EXPECT_EQ(children_of(kary_tree(0, 13, 0, 3)), (std::vector{9, 5, 1}));
    EXPECT_EQ(children_of(chain_tree(5, 13, 0, 3)), (std::vector{6}));
    EXPECT_EQ(children_of(in_order_binary_tree(3, 7, 3)), (std::vector{1, 5}));
    EXPECT_EQ(children_of(bine_tree(0, 16, 0)), (std::vector{11, 3, 15, 1}));
}

TEST(Trees, HoldTheWidestRoot) {
    int widest = 0;
    for (int radix = 2; radix <= largest_radix; ++radix) {
        widest = std::max(widest, knomial_tree(0, INT32_MAX, 0, radix).children.size());
    }
    EXPECT_EQ(widest, Tree::most_children);
}

// Plays all steps. Each member must end with a slot of its own, having heard from each rank once.
void expect_complete(const std::function<Butterfly(int rank)>& butterfly_of, int size, bool in_rank_order) {
    const Butterfly any = butterfly_of(0);
    std::vector<std::vector<int>> heard(size);
    for (int rank = 0; rank < size; ++rank) {
        const Butterfly butterfly = butterfly_of(rank);
        heard[butterfly.is_guest() ? butterfly.host() : rank].push_back(rank);
        if (butterfly.is_guest()) {
            EXPECT_EQ(butterfly_of(butterfly.host()).guest(), rank);
        }
    }
    for (int step = 0; step < any.steps(); ++step) {
        std::vector<std::vector<int>> next(size);
        for (int member = 0; member < any.members(); ++member) {
            const int rank = any.rank_of(member);
            const Butterfly mine = butterfly_of(rank);
            const Butterfly::Group group = mine.group(step);
            const Range kept =
                step + 1 < any.steps() ? mine.group(step + 1).slots : Range{any.slot_of(member), 1};
            ASSERT_EQ(group.slots_of(group.my_place), kept);
            for (int place = 0; place < group.width; ++place) {
                const int peer = mine.peer(group, place);
                const Butterfly::Group theirs = butterfly_of(peer).group(step);
                ASSERT_EQ(theirs.my_place, place);
                ASSERT_EQ(theirs.slots, group.slots);
                ASSERT_EQ(butterfly_of(peer).peer(theirs, group.my_place), rank);
                next[rank].insert(next[rank].end(), heard[peer].begin(), heard[peer].end());
            }
        }
        heard = next;
    }
    for (int member = 0; member < any.members(); ++member) {
        std::vector<int>& order = heard[any.rank_of(member)];
        if (!in_rank_order) std::sort(order.begin(), order.end());
        EXPECT_EQ(order, all_ranks(size));
        EXPECT_EQ(any.member_with(any.slot_of(member)), member);
    }
}

TEST(Butterflies, ReachEveryRankOnceAndDivideTheSlots) {
    for (int size = 1; size <= 70; ++size) {
        for (const int radix : {2, 3, 4, 7, largest_radix}) {
            expect_complete([&](int rank) { return Butterfly::near_first(rank, size, radix); }, size, true);
            expect_complete([&](int rank) { return Butterfly::far_first(rank, size, radix, size / 2); }, size,
                            false);
        }
        for (const int dimensions : {2, 3}) {
            expect_complete([&](int rank) { return Butterfly::mesh(rank, size, dimensions); }, size, false);
        }
    }
    for (int size = 1; size <= 512; size *= 2) {
        expect_complete([&](int rank) { return Butterfly::swing(rank, size); }, size, false);
    }
}

TEST(Butterflies, SwingAlternatesLeftAndRight) {
    const Butterfly swing = Butterfly::swing(32, 64);
    std::vector<int> distances;
    distances.reserve(swing.steps());
    for (int step = 0; step < swing.steps(); ++step) {
        distances.push_back(swing.peer(swing.group(step), 1 - swing.group(step).my_place) - 32);
    }
    EXPECT_EQ(distances, (std::vector{1, -1, 3, -5, 11, -21}));
}

TEST(Butterflies, MeshSidesAreNearlyEqual) {
    const auto sides = [](int size, int dimensions) {
        const Butterfly mesh = Butterfly::mesh(0, size, dimensions);
        std::vector<int> widths;
        widths.reserve(mesh.steps());
        for (int step = 0; step < mesh.steps(); ++step) widths.push_back(mesh.group(step).width);
        return widths;
    };
    EXPECT_EQ(sides(1000, 2), (std::vector{25, 40}));
    EXPECT_EQ(sides(1000, 3), (std::vector{10, 10, 10}));
    EXPECT_EQ(sides(31, 3), (std::vector{31}));
}

TEST(Shifts, SkipsBringNewsOfEachDistanceOnce) {
    for (int size = 1; size <= 200; ++size) {
        for (const Skips& skips :
             {Skips::circulant(size), Skips::dissemination(size, 2), Skips::dissemination(size, 5)}) {
            int known = 1;
            for (int round = 0; round < skips.rounds(); ++round) {
                for (int partner = 0; partner < skips.partners(round); ++partner) {
                    ASSERT_EQ(skips.news(round, partner).first, known);
                    known += skips.news(round, partner).size;
                }
            }
            EXPECT_EQ(known, size);
        }
        EXPECT_EQ(Skips::circulant(size).rounds(), std::bit_width(size - 1U));
    }
}

TEST(Shifts, CirculantSkipsHalveRoundingUp) {
    const Skips skips = Skips::circulant(22);
    std::vector<int> reaches;
    for (int round = 0; round <= skips.rounds(); ++round) reaches.push_back(skips.reach(round));
    EXPECT_EQ(reaches, (std::vector{1, 2, 3, 6, 11, 22}));
}

// Plays a broadcast, and returns the number of rounds in which something moved.
template <typename Kind>
Count play(int size, int root, Count segments, int ports) {
    std::vector<Kind> timetables;
    Count rounds = 0, last_busy = -1;
    for (int rank = 0; rank < size; ++rank) {
        rounds = std::max(rounds, timetables.emplace_back(rank, size, root, segments).rounds());
    }
    std::vector<std::vector<Count>> arrived(size, std::vector<Count>(segments, rounds));
    arrived[root].assign(segments, -1);
    int faults = 0;
    for (Count index = 0; index < rounds; ++index) {
        std::vector<std::array<Count, 3>> sent, received;
        for (int rank = 0; rank < size; ++rank) {
            if (index >= timetables[rank].rounds()) continue;
            const Timetable::Round round = timetables[rank].round(index);
            faults += round.sends.size() > ports || round.receives.size() > ports;
            for (const auto [peer, segment] : round.sends) {
                faults += arrived[rank][segment] >= index;
                sent.push_back({rank, peer, segment});
            }
            for (const auto [peer, segment] : round.receives) {
                faults += std::exchange(arrived[rank][segment], index) != rounds;
                received.push_back({peer, rank, segment});
                last_busy = index;
            }
        }
        std::sort(sent.begin(), sent.end());
        std::sort(received.begin(), received.end());
        faults += sent != received;
    }
    for (const auto& times : arrived)
        faults += static_cast<int>(std::count(times.begin(), times.end(), rounds));
    EXPECT_EQ(faults, 0) << size << " ranks, " << segments << " segments";
    return last_busy + 1;
}

TEST(Timetables, CirculantTakesTheFewestRoundsPossible) {
    std::vector<int> sizes = {1000, 1023, 1025, 4096, 4099};
    for (int size = 2; size <= 260; ++size) sizes.push_back(size);
    for (const int size : sizes) {
        for (const Count segments : {1, 2, 7, 30}) {
            EXPECT_EQ(play<CirculantTimetable>(size, size / 3, segments, 1),
                      segments - 1 + std::bit_width(size - 1U));
        }
    }
}

TEST(Timetables, DoubleTreeMovesTwoSegmentsInEachRound) {
    for (int size = 2; size <= 130; ++size) {
        for (const Count segments : {1, 2, 9}) {
            EXPECT_EQ(play<DoubleTreeTimetable>(size, size / 3, segments, 2),
                      (segments + 1) / 2 - 1 + std::bit_width(size - 1U));
        }
    }
}

}  // namespace
}  // namespace methane::coll
