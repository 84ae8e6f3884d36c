#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string_view>

namespace methane {

// MPI's error classes: MPI_ERR_RANK is `rank`, MPI_T_ERR_INVALID_NAME is `t_invalid_name`.
// clang-format off
enum class ErrorClass {
    success, buffer, count, type, tag, comm, rank, request, root, group, op, topology, dims, arg, unknown,
    truncate, other, intern, pending, in_status, access, amode, assert, bad_file, base, conversion, disp,
    dup_datarep, file_exists, file_in_use, file, info_key, info_nokey, info_value, info, io, keyval, locktype,
    name, no_mem, not_same, no_space, no_such_file, port, quota, read_only, rma_attach, rma_conflict,
    rma_range, rma_shared, rma_sync, service, size, spawn, unsupported_datarep, unsupported_operation, win,
    rma_flavor, proc_aborted, value_too_large, session, errhandler, abi,
    t_cannot_init, t_not_accessible, t_not_initialized, t_not_supported, t_memory, t_invalid, t_invalid_index,
    t_invalid_item, t_invalid_session, t_invalid_handle, t_invalid_name, t_out_of_handles, t_out_of_sessions,
    t_cvar_set_not_now, t_cvar_set_never, t_pvar_no_write, t_pvar_no_startstop, t_pvar_no_atomic,
};
// clang-format on

// An MPI class and a sentence for the user. It travels up to the binding, never through a C callback.
class Error : public std::runtime_error {
public:
    template <typename... Values>
    [[gnu::cold, gnu::noinline]] Error(ErrorClass error_class, fmt::format_string<Values...> sentence,
                                       Values... values)
        : Error(error_class, sentence, fmt::format_args(fmt::make_format_args(values...)), Formatted{}) {}

    ErrorClass error_class() const { return error_class_; }

private:
    struct Formatted {};
    Error(ErrorClass error_class, fmt::string_view sentence, fmt::format_args values, Formatted);

    ErrorClass error_class_;
};

// Throws "cannot <action>: <reason>".
[[noreturn]] void throw_system_error(std::string_view action, int number = errno);

// Passes on the result of a system call that reports failure by a negative number and errno.
template <typename Result>
Result check_system(Result result, std::string_view action) {
    if (result < 0) throw_system_error(action);
    return result;
}

}  // namespace methane
