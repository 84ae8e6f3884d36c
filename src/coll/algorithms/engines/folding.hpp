// Room for the operands of a reduction, and the order in which they are combined.
#pragma once

#include "coll/blocks.hpp"
#include "coll/scratch.hpp"
#include "datatype/op.hpp"

namespace methane::coll::basic {

// `result` may be the very same buffer as `input`.
struct Reduction {
    ConstBuffer input;
    Buffer result;
    const Op* op;
};

inline void combine(const Op& op, const ConstBuffer& left, const ConstBuffer& right, const Buffer& result) {
    if (result.count > 0) op.combine(left.address, right.address, result.address, result.count, *result.type);
}

// Several buffers like a model, in one allocation. They are not one longer array, since the elements of a
// resized type may interleave.
class Spares {
public:
    Spares(const ConstBuffer& model, Count number) {
        if (number == 0) return;
        constexpr Count alignment = alignof(std::max_align_t);
        const Footprint touched = footprint_for_op(model.count, *model.type);
        stride_ = (touched.size + 2 * alignment) & -alignment;
        memory_ = Scratch(number * stride_);
        first_ = displaced(memory_.buffer().address, -(touched.start & -alignment));
    }

    // For a model that is no longer than the first one.
    Buffer like(const ConstBuffer& model, Count index) const {
        return {displaced(first_, index * stride_), model.count, model.type};
    }
    Blocks blocks_like(const ConstBuffer& model) const { return {like(model, 0), stride_}; }

private:
    Scratch memory_;
    void* first_ = nullptr;
    Count stride_ = 0;
};

// Combines one operand from each of `width` places, two or more, of which this rank's is the input.
// The grouping is the same whichever place that is, so all who hold the same operands get the same bits.
class GroupFold {
public:
    GroupFold(const Reduction& job, int my_place, int width)
        : job_(job),
          my_place_(my_place),
          last_(width - 1),
          spares_needed_(job.input.address == job.result.address ? last_ : last_ - 1),
          spares_(job.input, spares_needed_) {}

    // Where to receive the operand of another place. The last one lands in the result, if that is free.
    Buffer landing(int place) const {
        const int index = place < my_place_ ? place : place - 1;
        return index < spares_needed_ ? spares_.like(job_.input, index) : job_.result;
    }

    // Works from the right, since a user's op overwrites its right operand.
    void finish() const {
        ConstBuffer partial = operand(last_);
        for (int place = last_ - 1; place >= 0; --place) {
            const Buffer sum = place <= my_place_ ? job_.result : landing(last_);
            combine(*job_.op, operand(place), partial, sum);
            partial = sum;
        }
    }

private:
    ConstBuffer operand(int place) const { return place == my_place_ ? job_.input : landing(place); }

    Reduction job_;
    int my_place_, last_, spares_needed_;
    Spares spares_;
};

// A GroupFold of what arrives and, to its right, this rank's operand.
class PairFold : public GroupFold {
public:
    explicit PairFold(const Reduction& job) : GroupFold(job, 1, 2) {}
    Buffer landing() const { return GroupFold::landing(0); }
};

}  // namespace methane::coll::basic
