// C's callbacks for generalized requests and data representations. Their extra state holds Fortran's.
#pragma once

#include "binding/fortran/arguments.hpp"

namespace methane::fortran {

MPI_Grequest_query_function query_request;
MPI_Grequest_free_function free_request;
MPI_Grequest_cancel_function cancel_request;

struct RequestState;

class NewRequestState {
public:
    NewRequestState(Procedure* query, Procedure* free, Procedure* cancel, MPI_Aint* extra_state,
                    const int& code);
    ~NewRequestState();
    operator void*() const { return state_; }

private:
    RequestState* state_;
    const int& code_;
};

enum class Direction { read, write };

void* datarep_state(Procedure* read, Procedure* write, Procedure* extent, MPI_Aint extra_state);
MPI_Datarep_extent_function file_extent;

bool is_null_conversion(Procedure* conversion);
int call_conversion(Direction direction, void* state, void* user_buffer, MPI_Datatype datatype, void* count,
                    void* file_buffer, MPI_Offset position);

// `Function` is C's type of the callback, with an int or a large count.
template <typename Function, Direction direction>
Function* conversion(Procedure* procedure) {
    if (is_null_conversion(procedure)) return nullptr;
    return [](void* user_buffer, MPI_Datatype datatype, auto count, void* file_buffer, MPI_Offset position,
              void* state) {
        return call_conversion(direction, state, user_buffer, datatype, &count, file_buffer, position);
    };
}

}  // namespace methane::fortran
