#include "binding/c/files.hpp"

namespace methane::c {

constinit HandleTable file_handles({9, "file", "open files", null_handles::file, "MPI_FILE_NULL",
                                    ErrorClass::file, [](HandleTable&) {}});

}  // namespace methane::c
