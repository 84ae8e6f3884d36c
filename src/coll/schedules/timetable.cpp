#include "coll/schedules/timetable.hpp"

#include <algorithm>
#include <bit>

namespace methane::coll {
namespace {

// A segment that leaves the root over skip i goes on to the ranks whose distance from the root, written
// greedily as a sum of skips, ends with skip i. The root gets the index of the last skip, the size.
int base_segment(const Skips& skips, int distance) {
    int index = skips.rounds();
    while (distance > 0) {
        --index;
        if (skips.reach(index) <= distance) distance -= skips.reach(index);
    }
    return index;
}

// Finds what one rank receives in each round of a phase. Its partner of round k can offer the base segments
// of the ranks between skip k and skip k + 1 behind it. A depth-first search over sums of skips, the large
// ones first, picks among these a segment that the rank does not have yet.
class PhaseSearch {
public:
    PhaseSearch(const Skips& skips, int distance)
        : skips_(skips),
          last_(skips.rounds()),
          target_(Count{skips.reach(last_)} + distance),  // one lap on, so that no sum is negative
          base_(base_segment(skips, distance)),
          taken_(1U << base_) {
        descend(0, last_, 2 * Count{skips.reach(last_)});
    }

    const CirculantTimetable::Phase& found() const { return found_; }

private:
    bool lies_behind(Count sum, int round) const {
        return round <= last_ && sum <= target_ - skips_.reach(round);
    }

    // Extends `sum` by skips up to the `largest`, staying below `limit`, the sum that was last accepted.
    void descend(Count sum, int largest, Count limit) {
        for (int index = largest; index >= 0; --index) {
            const Count extended = sum + skips_.reach(index);
            if (taken_ >> index & 1 || !lies_behind(extended, round_) || extended >= limit) continue;
            if (lies_behind(extended, round_ + 1)) descend(extended, index, limit);
            if (!lies_behind(sum, round_ + 1)) return;
            limit = extended;
            taken_ |= 1U << index;
            found_[round_++] = index == last_ ? base_ : index - last_;
        }
    }

    const Skips& skips_;
    int last_;
    Count target_;
    int base_;
    unsigned taken_;
    int round_ = 0;
    CirculantTimetable::Phase found_{};
};

// The children of a node in the in-order binary tree on 1 to `last`, whose leaves are the odd nodes.
int left_child(int node) { return node - (node & -node) / 2; }
int right_child(int node, int last) {
    int step = (node & -node) / 2;
    while (step > last - node) step /= 2;
    return node + step;
}

}  // namespace

CirculantTimetable::CirculantTimetable(int rank, int size, int root, Count segments)
    : skips_(Skips::circulant(size)), rank_(rank), size_(size), root_(root), segments_(segments) {
    const int distance = wrap(rank - root, size);
    receives_ = PhaseSearch(skips_, distance).found();
    for (int skip = 0; skip < skips_.rounds(); ++skip) {
        sends_[skip] = PhaseSearch(skips_, wrap(Count{distance} + skips_.reach(skip), size)).found()[skip];
    }
}

Timetable::Round CirculantTimetable::round(Count index) const {
    // The first phase starts part way, so that the last segment has the last phase to itself.
    const int length = skips_.rounds();
    const Count skipped = (length - (segments_ - 1) % length) % length;
    const int skip = static_cast<int>((index + skipped) % length);
    const Count first = index - skip, last = segments_ - 1;
    const int from = wrap(rank_ - skips_.reach(skip), size_);
    const int to = wrap(Count{rank_} + skips_.reach(skip), size_);
    const Count incoming = first + receives_[skip], outgoing = first + sends_[skip];
    Round round;
    if (incoming >= 0 && rank_ != root_) round.receives.push_back({from, std::min(incoming, last)});
    if (outgoing >= 0 && to != root_) round.sends.push_back({to, std::min(outgoing, last)});
    return round;
}

DoubleTreeTimetable::DoubleTreeTimetable(int rank, int size, int root, Count segments) : segments_(segments) {
    const int last = size - 1;
    if (last == 0) return;
    for (int tree = 0; tree < 2; ++tree) {
        // The second tree is the first one moved on by one rank, which swaps odd and even.
        const auto rank_at = [&](int node) { return wrap(Count{root} + (node - 1 + tree) % last + 1, size); };
        Place& place = places_[tree];
        int node = static_cast<int>(std::bit_floor(static_cast<unsigned>(last)));
        if (rank == root) {
            place.children.push_back(rank_at(node));
            continue;
        }
        const int mine = wrap(wrap(rank - root, size) - 1 - tree, last) + 1;
        place.parent = root;
        for (place.depth = 1; node != mine; ++place.depth) {
            place.parent = rank_at(node);
            node = mine < node ? left_child(node) : right_child(node, last);
        }
        for (const int child : {left_child(node), right_child(node, last)}) {
            if (child != node) place.children.push_back(rank_at(child));
        }
    }
}

Count DoubleTreeTimetable::rounds() const {
    return (segments_ + 1) / 2 + std::max(places_[0].depth, places_[1].depth);
}

Timetable::Round DoubleTreeTimetable::round(Count index) const {
    const auto exists = [&](Count segment) { return 0 <= segment && segment < segments_; };
    Round round;
    for (int tree = 0; tree < 2; ++tree) {
        const Place& place = places_[tree];
        const Count outgoing = 2 * (index - place.depth) + tree, incoming = outgoing + 2;
        if (place.depth > 0 && exists(incoming)) round.receives.push_back({place.parent, incoming});
        if (!exists(outgoing)) continue;
        for (const int child : place.children) round.sends.push_back({child, outgoing});
    }
    return round;
}

}  // namespace methane::coll
