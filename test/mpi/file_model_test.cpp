#include "support.hpp"

namespace methane::test {

TEST(Files, ErrorsReturnByDefault) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    ASSERT_SUCCESS(MPI_File_get_errhandler(MPI_FILE_NULL, &handler));
    EXPECT_EQ(handler, MPI_ERRORS_RETURN);
}

}  // namespace methane::test
