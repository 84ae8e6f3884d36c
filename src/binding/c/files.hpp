// File handles, and the other codecs that only MPI-IO uses.
#pragma once

#include "binding/c/callbacks.hpp"
#include "io/file.hpp"
#include "io/representation.hpp"

namespace methane::c {

[[gnu::visibility("hidden")]] extern constinit HandleTable file_handles;

template <>
inline HandleTable& Handle<io::File>::table() {
    return file_handles;
}

struct ViewDisplacement {
    static Count in(MPI_Offset value) {
        return value == MPI_DISPLACEMENT_CURRENT ? io::current_displacement : value;
    }
};

template <>
struct HandlerFunction<io::File> {
    static ErrorHandler::Function in(MPI_File_errhandler_function* function) {
        if (!function) return {};
        return [function](const RefCounted& object, int& code) {
            std::optional<Loan<io::File>> loan;
            MPI_File handle = MPI_FILE_NULL;
            if (&object != &io::File::null()) handle = loan.emplace(object).handle();
            function(&handle, &code, nullptr);
        };
    }
};

inline void check_conversion(int code, const char* callback) {
    if (code != MPI_SUCCESS)
        throw Error(ErrorClass::conversion, "the data representation's {} function returned error code {}",
                    callback, code);
}

// The library converts so little at a time that the count fits in an int.
struct ConversionFunction {
    template <typename Length>
    static io::Representation::Convert in(int (*function)(void*, MPI_Datatype, Length, void*, MPI_Offset,
                                                          void*)) {
        if (!function) return {};
        return [function](void* memory, const Datatype& type, Count count, void* stored, Count position,
                          void* extra_state) {
            const Loan<Datatype> loan(type);
            check_conversion(
                function(memory, loan.handle(), static_cast<Length>(count), stored, position, extra_state),
                "conversion");
        };
    }
};

struct ExtentFunction {
    static io::Representation::Measure in(MPI_Datarep_extent_function* function) {
        if (!function) return {};
        return [function](const Datatype& basic, void* extra_state) -> Count {
            const Loan<Datatype> loan(basic);
            MPI_Aint extent = 0;
            check_conversion(function(loan.handle(), &extent, extra_state), "extent");
            return extent;
        };
    }
};

}  // namespace methane::c
