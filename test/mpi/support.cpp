#include "support.hpp"

namespace methane::test {

int rank_in(MPI_Comm comm) {
    int rank = MPI_UNDEFINED;
    EXPECT_SUCCESS(MPI_Comm_rank(comm, &rank));
    return rank;
}

int size_of(MPI_Comm comm) {
    int size = 0;
    EXPECT_SUCCESS(MPI_Comm_size(comm, &size));
    return size;
}

int error_class_of(int code) {
    int error_class = MPI_UNDEFINED;
    MPI_Error_class(code, &error_class);
    return error_class;
}

std::string error_text_of(int code) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return text;
}

testing::AssertionResult succeeded(int code) {
    if (code == MPI_SUCCESS) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error_text_of(code);
}

testing::AssertionResult failed_with(int code, int error_class, const std::string& words) {
    const std::string text = error_text_of(code);
    if (error_class_of(code) == error_class && text.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "wanted class " << error_class << " and \"" << words << "\", got class " << error_class_of(code)
           << " and \"" << text << '"';
}

}  // namespace methane::test
