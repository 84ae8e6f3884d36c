#include "netmod/ucx/ucc.hpp"

#include <bit>
#include <optional>

#include "netmod/ucx/ucc_team.hpp"

namespace methane::netmod::ucx {
namespace {

using Kind = Collective::Kind;

std::optional<ucc_datatype_t> datatype_of(const Reduction& reduction) {
    constexpr ucc_datatype_t signed_types[] = {UCC_DT_INT8, UCC_DT_INT16, UCC_DT_INT32, UCC_DT_INT64};
    constexpr ucc_datatype_t unsigned_types[] = {UCC_DT_UINT8, UCC_DT_UINT16, UCC_DT_UINT32, UCC_DT_UINT64};
    if (reduction.width > 8) return std::nullopt;
    switch (reduction.number) {
        case Reduction::Number::signed_integer: return signed_types[std::countr_zero(reduction.width)];
        case Reduction::Number::unsigned_integer: return unsigned_types[std::countr_zero(reduction.width)];
        case Reduction::Number::real: break;
    }
    if (reduction.width < 4) return std::nullopt;
    return reduction.width == 4 ? UCC_DT_FLOAT32 : UCC_DT_FLOAT64;
}

ucc_reduction_op_t opcode(Reduction::Op op) {
    switch (op) {
        case Reduction::Op::sum: return UCC_OP_SUM;
        case Reduction::Op::product: return UCC_OP_PROD;
        case Reduction::Op::max: return UCC_OP_MAX;
        case Reduction::Op::min: return UCC_OP_MIN;
        case Reduction::Op::bit_and: return UCC_OP_BAND;
        case Reduction::Op::bit_or: return UCC_OP_BOR;
        case Reduction::Op::bit_xor: return UCC_OP_BXOR;
    }
    __builtin_unreachable();
}

ucc_coll_type_t type_of(Kind kind) {
    switch (kind) {
        case Kind::barrier: return UCC_COLL_TYPE_BARRIER;
        case Kind::bcast: return UCC_COLL_TYPE_BCAST;
        case Kind::reduce: return UCC_COLL_TYPE_REDUCE;
        case Kind::allreduce: return UCC_COLL_TYPE_ALLREDUCE;
        case Kind::allgather: return UCC_COLL_TYPE_ALLGATHER;
        case Kind::alltoall: return UCC_COLL_TYPE_ALLTOALL;
    }
    __builtin_unreachable();
}

ucc_coll_args_t arguments_of(const Collective& collective) {
    const bool reduces = collective.kind == Kind::reduce || collective.kind == Kind::allreduce;
    const ucc_datatype_t datatype = reduces ? datatype_of(collective.reduction).value() : UCC_DT_UINT8;
    const std::size_t width = reduces ? collective.reduction.width : 1;
    const auto buffer = [&](Bytes bytes) {
        return ucc_coll_buffer_info_t{const_cast<std::byte*>(bytes.data()), bytes.size() / width, datatype,
                                      UCC_MEMORY_TYPE_HOST};
    };
    ucc_coll_args_t arguments{};
    arguments.coll_type = type_of(collective.kind);
    arguments.src.info = buffer(collective.kind == Kind::bcast ? collective.output : collective.input);
    arguments.dst.info = buffer(collective.output);
    arguments.op = opcode(collective.reduction.op);
    arguments.root = collective.root;
    return arguments;
}

}  // namespace

Communicator* open_communicator(Worker& worker, const CommunicatorSetup& setup, Completion& ready) {
    auto& own = static_cast<UcxWorker&>(worker);
    if (!own.companion) own.companion = std::make_unique<UccContext>(own);
    return &static_cast<UccContext&>(*own.companion).open_team(setup, ready);
}

void close_communicator(Communicator& communicator) {
    const std::shared_ptr<UccTeam> last_use = std::move(static_cast<UccTeam&>(communicator).open);
}

bool can_reduce(const Reduction& reduction) { return datatype_of(reduction).has_value(); }

Posted start_collective(Communicator& communicator, const Collective& collective, Completion& completion) {
    auto& team = static_cast<UccTeam&>(communicator);
    return team.context().start(team, arguments_of(collective), completion);
}

}  // namespace methane::netmod::ucx
