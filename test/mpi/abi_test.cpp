// What differs between the two ABIs, and the procedures that tell of it.
#include <set>
#include <tuple>

#include "support.hpp"

namespace methane::test {
namespace {

std::string value_in(MPI_Info info, const char* key) {
    char value[16] = "";
    int room = sizeof value, found = 0;
    EXPECT_SUCCESS(MPI_Info_get_string(info, key, &room, value, &found));
    return value;
}

TEST(Abi, TheVersionIsTheHeaders) {
    int major = 0, minor = 0;
    ASSERT_SUCCESS(MPI_Abi_get_version(&major, &minor));
#ifdef MPI_ABI_VERSION
    EXPECT_EQ(std::pair(major, minor), std::pair(MPI_ABI_VERSION, MPI_ABI_SUBVERSION));
#else
    EXPECT_EQ(std::pair(major, minor), std::pair(-1, -1));
#endif
}

TEST(Abi, TheInfoHasTheSizesOfTheIntegers) {
    MPI_Info info = MPI_INFO_NULL;
    ASSERT_SUCCESS(MPI_Abi_get_info(&info));
    EXPECT_EQ(value_in(info, "mpi_aint_size"), std::to_string(sizeof(MPI_Aint)));
    EXPECT_EQ(value_in(info, "mpi_count_size"), std::to_string(sizeof(MPI_Count)));
    EXPECT_EQ(value_in(info, "mpi_offset_size"), std::to_string(sizeof(MPI_Offset)));
    EXPECT_SUCCESS(MPI_Info_free(&info));
}

TEST(Abi, FortransTypesCanBeConfirmedOnceButNotChanged) {
    MPI_Info info = MPI_INFO_NULL;
    ASSERT_SUCCESS(MPI_Abi_get_fortran_info(&info));
    int keys = 0;
    EXPECT_SUCCESS(MPI_Info_get_nkeys(info, &keys));
    EXPECT_EQ(keys, 23);
    EXPECT_EQ(value_in(info, "mpi_double_precision_size"), "8");
    EXPECT_EQ(value_in(info, "mpi_logical16_supported"), "true");

    MPI_Info_set(info, "mpi_integer_size", "8");
    EXPECT_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI,
                 "mpi_integer_size is 4, and cannot be set to 8");
    MPI_Info_set(info, "mpi_integer_size", "4");
    EXPECT_SUCCESS(MPI_Abi_set_fortran_info(info));
    EXPECT_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "already");
    EXPECT_SUCCESS(MPI_Info_free(&info));
}

TEST(Abi, FortransBooleansCanBeConfirmedOnceButNotChanged) {
    short yes[2] = {7, 7}, no[2] = {7, 7}, minus_one = -1;
    int is_set = 0;
    ASSERT_SUCCESS(MPI_Abi_get_fortran_booleans(sizeof(short), yes, no, &is_set));
    EXPECT_EQ(is_set, 1);
    EXPECT_THAT(yes, testing::ElementsAre(1, 7));
    EXPECT_THAT(no, testing::ElementsAre(0, 7));
    EXPECT_ERROR(MPI_Abi_get_fortran_booleans(3, yes, no, &is_set), MPI_ERR_ARG, "3 bytes");

    EXPECT_ERROR(MPI_Abi_set_fortran_booleans(sizeof(short), &minus_one, no), MPI_ERR_ABI, ".TRUE. is 1");
    EXPECT_SUCCESS(MPI_Abi_set_fortran_booleans(sizeof(short), yes, no));
    EXPECT_ERROR(MPI_Abi_set_fortran_booleans(sizeof(short), yes, no), MPI_ERR_ABI, "already");
}

TEST(Abi, HandlesSurviveBeingIntegers) {
    EXPECT_EQ(MPI_Comm_toint(MPI_COMM_WORLD), (std::intptr_t)MPI_COMM_WORLD);
    EXPECT_EQ(MPI_Type_toint(MPI_DOUBLE), (std::intptr_t)MPI_DOUBLE);
    EXPECT_EQ(MPI_File_fromint(MPI_File_toint(MPI_FILE_NULL)), MPI_FILE_NULL);

    MPI_Comm comm = MPI_COMM_NULL;
    ASSERT_SUCCESS(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    const int number = MPI_Comm_toint(comm);
    EXPECT_TRUE(number < 0 || number > 4095);  // the standard ABI keeps those for predefined handles
    EXPECT_EQ(MPI_Comm_fromint(number), comm);

    MPI_Request request = MPI_REQUEST_NULL;
    ASSERT_SUCCESS(MPI_Ibarrier(MPI_Comm_fromint(number), &request));
    MPI_Request again = MPI_Request_fromint(MPI_Request_toint(request));
    EXPECT_EQ(again, request);
    EXPECT_SUCCESS(MPI_Wait(&again, MPI_STATUS_IGNORE));
    EXPECT_SUCCESS(MPI_Comm_free(&comm));
}

TEST(Abi, ErrorCodesStayBelowTheLastAndKeepTheirClass) {
    std::set<int> codes;
    for (int tag = -1000; tag < -400; ++tag) {
        const int code = MPI_Send(nullptr, 0, MPI_INT, 0, tag, MPI_COMM_WORLD);
        ASSERT_TRUE(failed_with(code, MPI_ERR_TAG, std::to_string(tag)));
        codes.insert(code);
    }
    EXPECT_LT(*codes.rbegin(), MPI_ERR_LASTCODE);
    for (const int code : codes) EXPECT_EQ(error_class_of(code), MPI_ERR_TAG);
    EXPECT_EQ(error_class_of(MPI_T_ERR_PVAR_NO_ATOMIC), MPI_T_ERR_PVAR_NO_ATOMIC);
}

TEST(Abi, AStatusHoldsALargeSizeBesideItsOtherFields) {
    MPI_Status status{};
    const MPI_Count bytes = (MPI_Count{3} << 32) + 0x8000'0005;
    EXPECT_SUCCESS(MPI_Status_set_source(&status, MPI_PROC_NULL));
    EXPECT_SUCCESS(MPI_Status_set_elements_c(&status, MPI_BYTE, bytes));
    EXPECT_SUCCESS(MPI_Status_set_cancelled(&status, 1));
    MPI_Count count = 0;
    int cancelled = 0;
    EXPECT_SUCCESS(MPI_Get_count_c(&status, MPI_BYTE, &count));
    EXPECT_SUCCESS(MPI_Test_cancelled(&status, &cancelled));
    EXPECT_EQ(std::tuple(count, cancelled, status.MPI_SOURCE), std::tuple(bytes, 1, MPI_PROC_NULL));
    EXPECT_ERROR(MPI_Test_cancelled(MPI_STATUS_IGNORE, &cancelled), MPI_ERR_ARG, "MPI_STATUS_IGNORE");
}

TEST(Abi, ALogicalIsFoundByItsSize) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    ASSERT_SUCCESS(MPI_Type_match_size(MPIX_TYPECLASS_LOGICAL, 2, &type));
    EXPECT_EQ(type, MPI_LOGICAL2);
}

}  // namespace
}  // namespace methane::test
