#include "mpi/error_text.hpp"

namespace methane {

std::string_view error_text(ErrorClass error_class) {
    // clang-format off
    switch (error_class) {
        case ErrorClass::success: return "No error";
        case ErrorClass::buffer: return "Invalid buffer";
        case ErrorClass::count: return "Invalid count";
        case ErrorClass::type: return "Invalid datatype";
        case ErrorClass::tag: return "Invalid tag";
        case ErrorClass::comm: return "Invalid communicator";
        case ErrorClass::rank: return "Invalid rank";
        case ErrorClass::request: return "Invalid request";
        case ErrorClass::root: return "Invalid root";
        case ErrorClass::group: return "Invalid group";
        case ErrorClass::op: return "Invalid reduction operation";
        case ErrorClass::topology: return "Invalid topology";
        case ErrorClass::dims: return "Invalid dimensions";
        case ErrorClass::arg: return "Invalid argument";
        case ErrorClass::unknown: return "Unknown error";
        case ErrorClass::truncate: return "Message longer than its receive buffer";
        case ErrorClass::other: return "Error of no other class";
        case ErrorClass::intern: return "Internal error in the MPI library";
        case ErrorClass::pending: return "The request has neither completed nor failed";
        case ErrorClass::in_status: return "The error codes are in the statuses";
        case ErrorClass::access: return "Permission denied";
        case ErrorClass::amode: return "Invalid file access mode";
        case ErrorClass::assert: return "Invalid assertion";
        case ErrorClass::bad_file: return "Invalid file name";
        case ErrorClass::base: return "Invalid base address";
        case ErrorClass::conversion: return "A data conversion function failed";
        case ErrorClass::disp: return "Invalid displacement";
        case ErrorClass::dup_datarep: return "The data representation is defined already";
        case ErrorClass::file_exists: return "The file exists already";
        case ErrorClass::file_in_use: return "The file is in use";
        case ErrorClass::file: return "Invalid file handle";
        case ErrorClass::info_key: return "Invalid info key";
        case ErrorClass::info_nokey: return "No such info key";
        case ErrorClass::info_value: return "Invalid info value";
        case ErrorClass::info: return "Invalid info object";
        case ErrorClass::io: return "Input or output failed";
        case ErrorClass::keyval: return "Invalid attribute key";
        case ErrorClass::locktype: return "Invalid lock type";
        case ErrorClass::name: return "No port is published under that name";
        case ErrorClass::no_mem: return "Out of memory";
        case ErrorClass::not_same: return "The processes of a collective call disagree";
        case ErrorClass::no_space: return "No space left on the device";
        case ErrorClass::no_such_file: return "No such file";
        case ErrorClass::port: return "Invalid port name";
        case ErrorClass::quota: return "Quota exceeded";
        case ErrorClass::read_only: return "The file or file system is read-only";
        case ErrorClass::rma_attach: return "The memory cannot be attached to the window";
        case ErrorClass::rma_conflict: return "Conflicting accesses to a window";
        case ErrorClass::rma_range: return "The target lies outside the window";
        case ErrorClass::rma_shared: return "The memory cannot be shared";
        case ErrorClass::rma_sync: return "Wrong synchronization of one-sided calls";
        case ErrorClass::service: return "Invalid service name";
        case ErrorClass::size: return "Invalid size";
        case ErrorClass::spawn: return "The processes could not be spawned";
        case ErrorClass::unsupported_datarep: return "Unsupported data representation";
        case ErrorClass::unsupported_operation: return "Unsupported operation";
        case ErrorClass::win: return "Invalid window";
        case ErrorClass::rma_flavor: return "The window has the wrong flavor for this call";
        case ErrorClass::proc_aborted: return "A peer process has aborted";
        case ErrorClass::value_too_large: return "The value is too large for its output argument";
        case ErrorClass::session: return "Invalid session";
        case ErrorClass::errhandler: return "Invalid error handler";
        case ErrorClass::abi: return "The call does not fit the ABI's state";
        case ErrorClass::t_cannot_init: return "The tool interface cannot be initialized";
        case ErrorClass::t_not_accessible: return "The tool interface's function is not accessible now";
        case ErrorClass::t_not_initialized: return "The tool interface is not initialized";
        case ErrorClass::t_not_supported: return "The tool interface does not support this";
        case ErrorClass::t_memory: return "The tool interface is out of memory";
        case ErrorClass::t_invalid: return "Invalid use of the tool interface";
        case ErrorClass::t_invalid_index: return "Invalid index of a variable, category or event";
        case ErrorClass::t_invalid_item: return "Invalid item of an enumeration";
        case ErrorClass::t_invalid_session: return "Invalid performance session";
        case ErrorClass::t_invalid_handle: return "Invalid tool interface handle";
        case ErrorClass::t_invalid_name: return "No variable, category or event has that name";
        case ErrorClass::t_out_of_handles: return "No more tool interface handles";
        case ErrorClass::t_out_of_sessions: return "No more performance sessions";
        case ErrorClass::t_cvar_set_not_now: return "The control variable cannot be set now";
        case ErrorClass::t_cvar_set_never: return "The control variable can no longer be set";
        case ErrorClass::t_pvar_no_write: return "The performance variable cannot be written or reset";
        case ErrorClass::t_pvar_no_startstop: return "The performance variable cannot be started or stopped";
        case ErrorClass::t_pvar_no_atomic: return "The performance variable cannot be read and reset at once";
    }
    // clang-format on
    return error_text(ErrorClass::unknown);
}

}  // namespace methane
