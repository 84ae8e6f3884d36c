// Butterflies: recursive doubling and halving at any radix, meshes, and Swing.
#pragma once

#include "coll/schedules/ranks.hpp"

namespace methane::coll {

// In each step the members meet in groups, and after the last one each has heard from all.
//
// Not every size is a product of small group widths. So the first few even ranks also stand in for their
// right neighbors, the guests, which sit out. Members are numbered in rank order, from rank `origin`.
//
// A vector that is split on the way has one slot per member. Each group divides the slots that it holds
// among its members, until each holds one. Run backwards, the steps collect all slots.
class Butterfly {
public:
    static constexpr int nobody = proc_null;

    // One member's view of one step.
    struct Group {
        int step;
        int width;
        int my_place;
        Range slots;

        // Going round from one's own place spreads a step's messages evenly over the group.
        int place_after(int turns) const { return wrap(my_place + turns, width); }
        Range slots_of(int place) const {
            return {slots.first + place * (slots.size / width), slots.size / width};
        }
    };

    // Distance rises. A group joins adjacent runs of ranks, so folding by place keeps rank order.
    static Butterfly near_first(int rank, int size, int radix, int origin = 0);
    // Distance falls. Each member ends with the slot of its own number.
    static Butterfly far_first(int rank, int size, int radix, int origin = 0);
    // As far_first, along the rows of a mesh whose sides are as equal as the size allows. Has no guests.
    static Butterfly mesh(int rank, int size, int dimensions);
    // Partners lie 1, -1, 3, -5, 11... ranks away, mirrored for odd ranks (De Sensi et al., arXiv
    // 2401.09356). The size is a power of two.
    static Butterfly swing(int rank, int size);

    int members() const { return members_; }
    int steps() const { return steps_.size(); }

    bool is_guest() const { return position_ < 2 * guests_ && position_ % 2 == 1; }
    int host() const { return rank_at(position_ - 1); }  // of a guest
    int guest() const {
        return position_ < 2 * guests_ && position_ % 2 == 0 ? rank_at(position_ + 1) : nobody;
    }

    int me() const { return me_; }  // a guest gets its host's number
    int rank_of(int member) const { return rank_at(position_of(member)); }
    // The ranks for which these members stand.
    Range ranks_of(Range members) const {
        return {rank_of(members.first), position_of(members.end()) - position_of(members.first)};
    }

    Group group(int step) const;
    // The rank at `place` in this member's group.
    int peer(const Group& group, int place) const { return rank_of(partner(me_, group.step, place)); }
    // The member at `place` in the group that `member` joins in `step`.
    int partner(int member, int step, int place) const;

    // The slot that a member holds after the last step, and the reverse.
    int slot_of(int member) const;
    int member_with(int slot) const;

private:
    enum class Kind { near_first, far_first, swing };
    using Widths = BoundedList<int, most_rounds>;
    struct Step {
        int width;
        int stride;  // between the members of a group
        int share;   // slots that each keeps
    };

    Butterfly(Kind kind, int rank, int size, const Widths& widths, int origin = 0);
    static Widths widths_for(int size, int radix);
    int position_of(int member) const { return member + (member < guests_ ? member : guests_); }
    int rank_at(int position) const { return wrap(Count{origin_} + position, size_); }
    int place_of(int member, int step) const;

    Kind kind_;
    int size_, origin_, position_, members_ = 1, guests_, me_, my_slot_;
    BoundedList<Step, most_rounds> steps_;
};

}  // namespace methane::coll
