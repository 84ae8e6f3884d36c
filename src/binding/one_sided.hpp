// The calls that move data are inline, so that with a mapped target the exported function is all there is.
#pragma once

#include "binding/arguments.hpp"
#include "mpi/comm.hpp"
#include "mpi/group.hpp"
#include "mpi/window.hpp"

namespace methane::api {

void win_create(void* base, Count size, Count unit, const Info* info, Comm& comm, Ref<Window>& window);
void win_allocate(Count size, Count unit, const Info* info, Comm& comm, void*& base, Ref<Window>& window);
void win_allocate_shared(Count size, Count unit, const Info* info, Comm& comm, void*& base,
                         Ref<Window>& window);
void win_create_dynamic(const Info* info, Comm& comm, Ref<Window>& window);
void win_shared_query(const Window& window, int rank, Count& size, Count& unit, void*& base);
void win_attach(Window& window, void* base, Count size);
void win_detach(Window& window, const void* base);
void win_free(Window& window);

void win_get_group(const Window& window, Ref<Group>& group);
inline void win_set_info(Window& window, const Info* info) { window.add_hints(info); }
void win_get_info(const Window& window, Ref<Info>& info);
void win_set_name(Window& window, std::string_view name);
inline void win_get_name(const Window& window, std::string& name) { name = window.given_name(); }

// The checks of the calls below

[[noreturn]] void throw_does_not_fit(const char* source, Count bytes, const char* destination, Count room);
[[noreturn]] void throw_bad_op(const Op& op);
void check_unusual_target(Count count, const Datatype& type);
void check_same_elements(const Datatype& target, const Datatype& other, const char* name);
void check_comparable(const Datatype& type);

inline void require_fits(const char* source, Count bytes, const char* destination, Count room) {
    if (bytes > room) throw_does_not_fit(source, bytes, destination, room);
}

[[gnu::always_inline]] inline rma::Place checked_place(Window& window, int rank, Count displacement,
                                                       Count count, const Datatype& type) {
    Count bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, type.size(), &bytes) || !type.is_committed()) [[unlikely]]
        check_unusual_target(count, type);
    return window.locate(rank, displacement, count, type);
}

[[gnu::always_inline]] inline void check_update(const rma::Update& update, const rma::Place& place) {
    const Op& op = *update.op;
    const Datatype& type = *place.type;
    if (op.is_user_defined()) throw_bad_op(op);
    if (op.id() != OpId::replace && op.id() != OpId::no_op) op.check(type);
    if (update.operand.count > 0 && update.operand.type != &type)
        check_same_elements(type, *update.operand.type, "origin");
    if (update.fetches() && update.result.type != &type)
        check_same_elements(type, *update.result.type, "result");
    require_fits("origin", update.operand.bytes(), "target", place.bytes());
}

// Moving data. The request forms pass a place for their request.

[[gnu::always_inline]] inline void put(const void* address, Count count, const Datatype& type, int rank,
                                       Count displacement, Count target_count, const Datatype& target_type,
                                       Window& window, device::RequestPtr* request = nullptr) {
    const ConstBuffer data = checked_buffer(address, count, type);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    require_fits("origin", data.bytes(), "target", place.bytes());
    window.put(data, place, request);
}

[[gnu::always_inline]] inline void get(void* address, Count count, const Datatype& type, int rank,
                                       Count displacement, Count target_count, const Datatype& target_type,
                                       Window& window, device::RequestPtr* request = nullptr) {
    const Buffer buffer = checked_buffer(address, count, type);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    require_fits("target", place.bytes(), "origin", buffer.bytes());
    window.get(buffer, place, request);
}

[[gnu::always_inline]] inline void accumulate(const void* address, Count count, const Datatype& type,
                                              int rank, Count displacement, Count target_count,
                                              const Datatype& target_type, const Op& op, Window& window,
                                              device::RequestPtr* request = nullptr) {
    const rma::Update update{&op, checked_buffer(address, count, type)};
    if (op.id() == OpId::no_op) throw_bad_op(op);
    if (rank == proc_null) return;
    const rma::Place place = checked_place(window, rank, displacement, target_count, target_type);
    check_update(update, place);
    window.update(update, place, request);
}

// Under MPI_NO_OP the first three arguments may be anything.
[[gnu::always_inline]] inline void get_accumulate(const void* address, Count count, const Datatype* type,
                                                  void* result, Count result_count,
                                                  const Datatype& result_type, int rank, Count displacement,
                                                  Count target_count, const Datatype& target_type,
                                                  const Op& op, Window& window,
                                                  device::RequestPtr* request = nullptr) {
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

[[gnu::always_inline]] inline void fetch_and_op(const void* address, void* result, const Datatype& type,
                                                int rank, Count displacement, const Op& op, Window& window) {
    if (!type.is_predefined())
        throw Error(ErrorClass::type, "{} is not predefined; use MPI_Get_accumulate", type.label());
    get_accumulate(address, 1, &type, result, 1, type, rank, displacement, 1, type, op, window);
}

inline void compare_and_swap(const void* address, const void* expected, void* result, const Datatype& type,
                             int rank, Count displacement, Window& window) {
    check_comparable(type);
    const rma::Update update{&predefined_op(OpId::replace), checked_buffer(address, 1, type),
                             checked_buffer(result, 1, type), checked_buffer(expected, 1, type).address};
    if (rank != proc_null) window.update(update, window.locate(rank, displacement, 1, type));
}

inline void rput(const void* address, Count count, const Datatype& type, int rank, Count displacement,
                 Count target_count, const Datatype& target_type, Window& window,
                 device::RequestPtr& request) {
    put(address, count, type, rank, displacement, target_count, target_type, window, &request);
}

inline void rget(void* address, Count count, const Datatype& type, int rank, Count displacement,
                 Count target_count, const Datatype& target_type, Window& window,
                 device::RequestPtr& request) {
    get(address, count, type, rank, displacement, target_count, target_type, window, &request);
}

inline void raccumulate(const void* address, Count count, const Datatype& type, int rank, Count displacement,
                        Count target_count, const Datatype& target_type, const Op& op, Window& window,
                        device::RequestPtr& request) {
    accumulate(address, count, type, rank, displacement, target_count, target_type, op, window, &request);
}

inline void rget_accumulate(const void* address, Count count, const Datatype* type, void* result,
                            Count result_count, const Datatype& result_type, int rank, Count displacement,
                            Count target_count, const Datatype& target_type, const Op& op, Window& window,
                            device::RequestPtr& request) {
    get_accumulate(address, count, type, result, result_count, result_type, rank, displacement, target_count,
                   target_type, op, window, &request);
}

// Synchronisation

void win_fence(unsigned assertions, Window& window);
void win_post(const Group& group, unsigned assertions, Window& window);
void win_start(const Group& group, unsigned assertions, Window& window);
inline void win_complete(Window& window) { window.complete(); }
inline void win_wait(Window& window) { window.wait(); }
inline void win_test(Window& window, bool& done) { done = window.test(); }

// `type` is one of lock_type's, if it is valid.
void win_lock(int type, int rank, unsigned assertions, Window& window);
inline void win_unlock(int rank, Window& window) {
    if (rank != proc_null) window.unlock(rank);
}
void win_lock_all(unsigned assertions, Window& window);
inline void win_unlock_all(Window& window) { window.unlock_all(); }

inline void win_flush(int rank, Window& window) {
    if (rank != proc_null) window.flush(rank, false);
}
inline void win_flush_local(int rank, Window& window) {
    if (rank != proc_null) window.flush(rank, true);
}
inline void win_flush_all(Window& window) { window.flush_all(false); }
inline void win_flush_local_all(Window& window) { window.flush_all(true); }
inline void win_sync(Window& window) { window.sync(); }

namespace lock_type {
inline constexpr int exclusive = INT32_MIN + 48, shared = exclusive + 1;
}

}  // namespace methane::api
