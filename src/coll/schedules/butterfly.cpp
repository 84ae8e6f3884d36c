#include "coll/schedules/butterfly.hpp"

#include "coll/schedules/negabinary.hpp"

namespace methane::coll {
namespace {

// The largest divisor of `size` that is at most its `degree`th root.
int divisor_near_root(int size, int degree) {
    if (degree == 1) return size;
    int best = 1;
    for (int side = 2;; ++side) {
        Count volume = 1;
        for (int dimension = 0; dimension < degree; ++dimension) volume *= side;
        if (volume > size) return best;
        if (size % side == 0) best = side;
    }
}

// Odd members swing the other way, so counting the even ones backwards gives all of them one rule.
int mirrored_if_even(int member, int size) { return member % 2 == 1 ? member : wrap(-member, size); }

// Swing partners of step s agree in the bits of this code below s, and differ in bit s.
unsigned swing_code(int member, int size) {
    const unsigned digits = to_negabinary(mirrored_if_even(member, size), size);
    return digits ^ (digits >> 1);
}

int member_with_swing_code(unsigned code, int size) {
    unsigned digits = 0;
    for (; code != 0; code >>= 1) digits ^= code;
    return mirrored_if_even(from_negabinary(digits, size), size);
}

}  // namespace

// The last group may be narrower. That keeps the guests fewer than the members, whatever the radix.
Butterfly::Widths Butterfly::widths_for(int size, int radix) {
    Widths widths;
    for (; size >= radix; size /= radix) widths.push_back(radix);
    if (size > 1) widths.push_back(size);
    return widths;
}

Butterfly Butterfly::near_first(int rank, int size, int radix, int origin) {
    return {Kind::near_first, rank, size, widths_for(size, radix), origin};
}

Butterfly Butterfly::far_first(int rank, int size, int radix, int origin) {
    return {Kind::far_first, rank, size, widths_for(size, radix), origin};
}

Butterfly Butterfly::swing(int rank, int size) { return {Kind::swing, rank, size, widths_for(size, 2)}; }

Butterfly Butterfly::mesh(int rank, int size, int dimensions) {
    Widths sides;
    for (int rest = size; dimensions > 0; --dimensions) {
        const int side = divisor_near_root(rest, dimensions);
        if (side > 1) sides.push_back(side);
        rest /= side;
    }
    return {Kind::far_first, rank, size, sides};
}

Butterfly::Butterfly(Kind kind, int rank, int size, const Widths& widths, int origin)
    : kind_(kind), size_(size), origin_(origin), position_(wrap(rank - origin, size)) {
    for (const int width : widths) members_ *= width;
    guests_ = size - members_;
    me_ = position_ < 2 * guests_ ? position_ / 2 : position_ - guests_;
    int joined = 1, share = members_;
    for (const int width : widths) {
        share /= width;
        steps_.push_back({width, kind == Kind::far_first ? share : joined, share});
        joined *= width;
    }
    my_slot_ = slot_of(me_);
}

Butterfly::Group Butterfly::group(int step) const {
    const int held = steps_[step].width * steps_[step].share;
    const int offset = my_slot_ % held;
    return {step, steps_[step].width, offset / steps_[step].share, {my_slot_ - offset, held}};
}

int Butterfly::place_of(int member, int step) const {
    if (kind_ == Kind::swing) return static_cast<int>(swing_code(member, members_) >> step & 1);
    return member / steps_[step].stride % steps_[step].width;
}

int Butterfly::partner(int member, int step, int place) const {
    const int places_away = place - place_of(member, step);
    if (kind_ != Kind::swing) return member + places_away * steps_[step].stride;
    if (places_away == 0) return member;
    const int distance = from_negabinary((2U << step) - 1, members_);
    return wrap(member % 2 == 0 ? member + distance : member - distance, members_);
}

int Butterfly::slot_of(int member) const {
    int slot = 0;
    for (int step = 0; step < steps(); ++step) slot += place_of(member, step) * steps_[step].share;
    return slot;
}

int Butterfly::member_with(int slot) const {
    int places = 0;
    for (const Step& step : steps_) places += slot / step.share % step.width * step.stride;
    return kind_ == Kind::swing ? member_with_swing_code(places, members_) : places;
}

}  // namespace methane::coll
