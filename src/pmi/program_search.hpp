// Where mpiexec and MPI_Comm_spawn look for a program.
#pragma once

#include <string>
#include <string_view>

namespace methane::pmi {

inline constexpr const char* path_when_unset = "/bin:/usr/bin";

struct ProgramSearch {
    struct Result {
        std::string file;  // an absolute path; empty if there is none that can be run
        int error_number;  // why not
    };

    // In the order in which they are searched. The lists are separated by colons.
    std::string_view given_folders;  // from -path, or the info key "path"
    std::string_view path_variable;  // only for a name without a slash; the current directory comes next
    std::string_view working_directory;

    Result find(const std::string& name) const;
};

}  // namespace methane::pmi
