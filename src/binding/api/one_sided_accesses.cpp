// The full checks of the one-sided calls that move data.
#include "binding/api/one_sided.hpp"
#include "datatype/derived.hpp"
#include "datatype/signature.hpp"
#include "datatype/type_info.hpp"

namespace methane::api {
namespace {

[[noreturn]] void throw_bad_op(const Op& op) {
    if (op.is_user_defined()) throw Error(ErrorClass::op, "accumulates take only predefined ops");
    throw Error(ErrorClass::op, "{} is only for the calls that fetch", op.name());
}

void check_same_elements(const Datatype& target, const Datatype& other, const char* name) {
    if (target.size() > 0 && other.size() > 0 && sole_type_of(target) != sole_type_of(other))
        throw Error(ErrorClass::type,
                    "the {}'s {} and the target's {} are not made of the same predefined type", name,
                    other.label(), target.label());
}

TypeKind kind_if_elementary(const Datatype& type) {
    if (type.is_predefined()) return info_of(type.id()).kind;
    const Datatype* element = is_elementary(type) ? sole_type_of(type) : nullptr;
    return element ? info_of(element->id()).kind : TypeKind::opaque;
}

void check_comparable(const Datatype& type) {
    const TypeKind kind = kind_if_elementary(type);
    if (kind != TypeKind::signed_integer && kind != TypeKind::unsigned_integer && kind != TypeKind::logical &&
        kind != TypeKind::byte)
        throw Error(ErrorClass::type, "{} is not a predefined integer, logical or byte type", type.label());
}

void require_fits(const char* source, Count bytes, const char* destination, Count room) {
    if (bytes > room)
        throw Error(ErrorClass::truncate, "the {} has {} bytes, but the {} holds {}", source, bytes,
                    destination, room);
}

rma::Place checked_place(Window& window, int rank, Count displacement, Count count, const Datatype& type) {
    check_buffer(&window, count, type);  // the target has no address, so any valid one stands in
    return window.locate(rank, displacement, count, type);
}

void check_update(const rma::Update& update, const rma::Place& place) {
    const Op& op = *update.op;
    const Datatype& type = *place.type;
    if (op.is_user_defined()) throw_bad_op(op);
    // Programs describe "no data" as zero of MPI_BYTE, whatever the op.
    if (place.bytes() > 0 && op.id() != OpId::replace && op.id() != OpId::no_op) op.check(type);
    if (update.operand.count > 0 && update.operand.type != &type)
        check_same_elements(type, *update.operand.type, "origin");
    if (update.fetches() && update.result.type != &type)
        check_same_elements(type, *update.result.type, "result");
    require_fits("origin", update.operand.bytes(), "target", place.bytes());
}

}  // namespace

void checked_put(const void* address, Count count, const Datatype& type, int rank, Count displacement,
                 Count target_count, const Datatype& target_type, Window& window, RequestPlace request) {
    const ConstBuffer data = checked_buffer(address, count, type);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    require_fits("origin", data.bytes(), "target", place.bytes());
    window.put(data, place, request);
}

void checked_get(void* address, Count count, const Datatype& type, int rank, Count displacement,
                 Count target_count, const Datatype& target_type, Window& window, RequestPlace request) {
    const Buffer buffer = checked_buffer(address, count, type);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    require_fits("target", place.bytes(), "origin", buffer.bytes());
    window.get(buffer, place, request);
}

void checked_accumulate(const void* address, Count count, const Datatype& type, int rank, Count displacement,
                        Count target_count, const Datatype& target_type, const Op& op, Window& window,
                        RequestPlace request) {
    const rma::Update update{&op, checked_buffer(address, count, type)};
    if (op.id() == OpId::no_op) throw_bad_op(op);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    check_update(update, place);
    window.update(update, place, request);
}

// Under MPI_NO_OP the first three arguments may be anything.
void get_accumulate(const void* address, Count count, const Datatype* type, void* result, Count result_count,
                    const Datatype& result_type, int rank, Count displacement, Count target_count,
                    const Datatype& target_type, const Op& op, Window& window, RequestPlace request) {
    const bool has_operand = op.id() != OpId::no_op;
    if (has_operand && !type) throw Error(ErrorClass::type, "the origin's datatype is not valid");
    const rma::Update update{&op, has_operand ? checked_buffer(address, count, *type) : ConstBuffer{},
                             checked_buffer(result, result_count, result_type)};
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    check_update(update, place);
    require_fits("target", place.bytes(), "result", update.result.bytes());
    window.update(update, place, request);
}

void checked_fetch_and_op(const void* address, void* result, const Datatype& type, int rank,
                          Count displacement, const Op& op, Window& window) {
    if (!is_elementary(type))
        throw Error(ErrorClass::type, "{} is not predefined; use MPI_Get_accumulate", type.label());
    get_accumulate(address, 1, &type, result, 1, type, rank, displacement, 1, type, op, window);
}

void compare_and_swap(const void* address, const void* expected, void* result, const Datatype& type, int rank,
                      Count displacement, Window& window) {
    check_comparable(type);
    for (const void* buffer : {address, expected, static_cast<const void*>(result)})
        check_buffer(buffer, 1, type);
    if (rank == proc_null ||
        window.try_compare_and_swap(address, expected, result, type.size(), rank, displacement))
        return;
    const rma::Update update{
        &predefined_op(OpId::replace), {address, 1, &type}, {result, 1, &type}, expected};
    window.update(update, window.locate(rank, displacement, 1, type), nullptr);
}

}  // namespace methane::api
