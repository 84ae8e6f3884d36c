// Broadcasts of many segments that keep every rank both sending and receiving.
#pragma once

#include "coll/schedules/ranks.hpp"
#include "coll/schedules/shifts.hpp"

namespace methane::coll {

// Says which segments one rank moves in each round. Each rank but the root receives each segment once, in
// a round before any in which it sends it. So the timetable, run backwards, is a reduction.
// When two ranks trade several segments in a round, both list them in the same order.
// Each kind has rounds(), and round() for an index below that.
struct Timetable {
    struct Move {
        int peer;
        Count segment;
    };
    static constexpr int most_moves = 2;
    struct Round {
        BoundedList<Move, most_moves> receives, sends;
    };
};

// Träff's broadcast (doi 10.1145/3735139): n segments in the optimal n - 1 + ceil(log2 size) rounds, with
// one send and one receive in each. Setting it up takes O(log^2 size) time. Needs two ranks or more.
class CirculantTimetable : public Timetable {
public:
    CirculantTimetable(int rank, int size, int root, Count segments);

    Count rounds() const { return segments_ - 1 + skips_.rounds(); }
    Round round(Count index) const;

    // A phase is one round for each skip, and brings as many new segments. These are the segments that a
    // rank receives in its rounds, counted from the first that the root sends in that phase.
    using Phase = std::array<int, most_rounds>;

private:
    Skips skips_;
    int rank_, size_, root_;
    Count segments_;
    Phase receives_, sends_;
};

// Two binary trees hang from the root, and take the even and the odd segments. An inner rank of one is a
// leaf of the other, so each rank sends at most two segments in a round, and receives two.
class DoubleTreeTimetable : public Timetable {
public:
    DoubleTreeTimetable(int rank, int size, int root, Count segments);

    Count rounds() const;
    Round round(Count index) const;

private:
    struct Place {
        int depth = 0;
        int parent = 0;
        BoundedList<int, 2> children;
    };

    std::array<Place, 2> places_;
    Count segments_;
};

}  // namespace methane::coll
