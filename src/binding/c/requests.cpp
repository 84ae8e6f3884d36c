#include "binding/c/requests.hpp"

namespace methane::c {

// No predefined handle, nor one of another kind, starts with these bits.
constinit RequestTable request_table(0b101, "requests");

void throw_invalid_request(MPI_Request handle) {
    if (handle == MPI_REQUEST_NULL) throw Error(ErrorClass::request, "the request is MPI_REQUEST_NULL");
    const int number = AnyHandle(handle).number;
    if (number == finished_request.number)
        throw Error(ErrorClass::request, "the request is neither persistent nor generalized");
    const auto bits = static_cast<std::uint32_t>(number);
    if (request_table.has_prefix(bits))
        throw Error(ErrorClass::request, "request {:#x} has been completed or freed already", bits);
    throw Error(ErrorClass::request, "{:#x} is not the handle of any request", bits);
}

}  // namespace methane::c
