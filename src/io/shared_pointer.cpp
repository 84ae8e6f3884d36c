#include "io/shared_pointer.hpp"

#include "coll/collectives.hpp"

namespace methane::io {

SharedPointer::SharedPointer(device::Team& team, Count start)
    : window_(team, {.flavor = rma::Flavor::allocate,
                     .size = team.rank() == 0 ? Count{sizeof(Count)} : 0,
                     .is_internal = true}) {
    window_.lock_all(rma::assertion::no_check);
    if (team.rank() == 0) set(start);
    coll::barrier(team);
}

void SharedPointer::close() {
    window_.unlock_all();
    window_.close();
}

Count SharedPointer::update(OpId op, Count operand) {
    const Datatype& type = predefined_type(TypeId::int64_t);
    Count before = 0;
    const rma::Update update{&predefined_op(op), {&operand, 1, &type}, {&before, 1, &type}};
    window_.update(update, window_.locate(0, 0, 1, type), nullptr);
    window_.flush(0, false);
    return before;
}

}  // namespace methane::io
