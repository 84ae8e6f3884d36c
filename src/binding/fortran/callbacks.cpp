#include "binding/fortran/callbacks.hpp"

#include <memory>

namespace methane::fortran {

struct RequestState {
    Procedure *query, *free, *cancel;
    MPI_Aint extra_state;
    MPI_Aint* callers_variable;

    // The caller's variable may be gone, so callbacks get a copy. MPICH passes the variable itself, and
    // programs that count on that change it in a callback; only such a change is passed on.
    template <typename... Arguments>
    int call(Procedure* procedure, Arguments*... arguments) {
        const MPI_Aint before = extra_state;
        int code = MPI_SUCCESS;
        reinterpret_cast<void (*)(MPI_Aint*, Arguments * ..., int*)>(procedure)(&extra_state, arguments...,
                                                                                &code);
        if (extra_state != before) *callers_variable = extra_state;
        return code;
    }
};

int query_request(void* state, MPI_Status* status) {
    auto& request = *static_cast<RequestState*>(state);
    return request.call(request.query, status);
}

int free_request(void* state) {
    const std::unique_ptr<RequestState> request(static_cast<RequestState*>(state));
    return request->call(request->free);
}

int cancel_request(void* state, int complete) {
    auto& request = *static_cast<RequestState*>(state);
    return request.call(request.cancel, &complete);
}

NewRequestState::NewRequestState(Procedure* query, Procedure* free, Procedure* cancel, MPI_Aint* extra_state,
                                 const int& code)
    : state_(new RequestState{query, free, cancel, *extra_state, extra_state}), code_(code) {}

NewRequestState::~NewRequestState() {
    if (code_ != MPI_SUCCESS) delete state_;
}

namespace {
struct DatarepState {
    Procedure *read, *write, *extent;
    MPI_Aint extra_state;
};
}  // namespace

// A data representation lasts as long as the process.
void* datarep_state(Procedure* read, Procedure* write, Procedure* extent, MPI_Aint extra_state) {
    return new DatarepState{read, write, extent, extra_state};
}

int file_extent(MPI_Datatype datatype, MPI_Aint* extent, void* state) {
    auto& datarep = *static_cast<DatarepState*>(state);
    int code = MPI_SUCCESS;
    using Callback = void(int*, MPI_Aint*, MPI_Aint*, int*);
    reinterpret_cast<Callback*>(datarep.extent)(&datatype, extent, &datarep.extra_state, &code);
    return code;
}

int call_conversion(Direction direction, void* state, void* user_buffer, MPI_Datatype datatype, void* count,
                    void* file_buffer, MPI_Offset position) {
    auto& datarep = *static_cast<DatarepState*>(state);
    int code = MPI_SUCCESS;
    using Callback = void(void*, int*, void*, void*, MPI_Offset*, MPI_Aint*, int*);
    const auto convert =
        reinterpret_cast<Callback*>(direction == Direction::read ? datarep.read : datarep.write);
    convert(user_buffer, &datatype, count, file_buffer, &position, &datarep.extra_state, &code);
    return code;
}

}  // namespace methane::fortran
