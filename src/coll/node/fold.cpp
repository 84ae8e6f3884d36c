#include "coll/node/fold.hpp"

namespace methane::coll::node {

// The sum stays out of the result until this rank's input has been used.
void fold_through_spares(Operands operands, basic::Reduction job) {
    const int me = operands.board.rank(), last = operands.number - 1;
    const basic::Spares spares(job.result, 2);
    const Buffer unpacked = spares.like(job.result, 0), aside = spares.like(job.result, 1);
    const auto operand = [&](int rank, const Buffer& room) -> ConstBuffer {
        if (rank == me) return job.input;
        if (lies_packed(room)) return {operands.of(rank), room.count, room.type};
        unpack(room, 0, std::span(operands.of(rank), room.bytes()));
        return room;
    };

    ConstBuffer partial = operand(last, aside);
    for (int rank = last - 1; rank >= 0; --rank) {
        const Buffer sum = rank > me ? aside : job.result;
        basic::combine(*job.op, operand(rank, unpacked), partial, sum);
        partial = sum;
    }
    copy(partial, job.result);  // if it is the only operand
}

}  // namespace methane::coll::node
