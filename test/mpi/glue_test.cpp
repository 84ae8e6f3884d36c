// What every procedure gets from its glue: handles, error codes, the choice of error handler, and statuses.
#include "messages.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;

TEST(Handles, NullFreedGarbageAndMisplacedOnesAreErrorsOfTheirKind) {
    int size = 0;
    MPI_Comm comm;
    MPI_Comm_dup(world, &comm);
    const MPI_Comm stale = comm;
    EXPECT_ERROR(MPI_Type_size(MPI_Type_fromint(MPI_Comm_toint(comm)), &size), MPI_ERR_TYPE,
                 "not the handle of any datatype");
    MPI_Comm_free(&comm);
    EXPECT_ERROR(MPI_Comm_size(comm, &size), MPI_ERR_COMM,
                 "MPI_Comm_size: the communicator is MPI_COMM_NULL");
    MPI_Comm_dup(world, &comm);
    EXPECT_ERROR(MPI_Comm_size(stale, &size), MPI_ERR_COMM, "has been freed");
    MPI_Comm_free(&comm);

    for (const int garbage :
         {0, 1, -1, 0x44000002, MPI_Op_toint(MPI_SUM), MPI_Request_toint(MPI_REQUEST_NULL)}) {
        EXPECT_ERROR(MPI_Comm_size(MPI_Comm_fromint(garbage), &size), MPI_ERR_COMM);
        EXPECT_ERROR(MPI_Type_size(MPI_Type_fromint(garbage), &size), MPI_ERR_TYPE);
        EXPECT_ERROR(MPI_Group_size(MPI_Group_fromint(garbage), &size), MPI_ERR_GROUP);
        EXPECT_ERROR(MPI_Info_get_nkeys(MPI_Info_fromint(garbage), &size), MPI_ERR_INFO);
    }
}

TEST(Handles, ACallThatFailsMakesNoCommunicatorWindowOrFile) {
    const int too_many = world_size() + 1, periodic = 0;
    MPI_Comm comm = world;
    EXPECT_NE(MPI_Cart_create(world, 1, &too_many, &periodic, 0, &comm), MPI_SUCCESS);
    EXPECT_EQ(comm, MPI_COMM_NULL);
    MPI_Win window = MPI_Win_fromint(1);
    EXPECT_ERROR(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_NULL, &window), MPI_ERR_COMM);
    EXPECT_EQ(window, MPI_WIN_NULL);
    MPI_File file = reinterpret_cast<MPI_File>(&comm);
    EXPECT_ERROR(MPI_File_open(world, "/no/such/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                 MPI_ERR_NO_SUCH_FILE);
    EXPECT_EQ(file, MPI_FILE_NULL);
}

TEST(Handles, AnObjectKeepsItsHandleForLife) {
    MPI_Datatype inner, outer, found;
    MPI_Type_contiguous(2, MPI_INT, &inner);
    MPI_Type_dup(inner, &outer);
    const MPI_Datatype original = inner;
    MPI_Type_free(&inner);
    int size = 0;
    EXPECT_ERROR(MPI_Type_size(original, &size), MPI_ERR_TYPE, "freed");
    EXPECT_SUCCESS(MPI_Type_get_contents(outer, 0, 0, 1, nullptr, nullptr, &found));
    EXPECT_EQ(found, original);
    MPI_Type_free(&outer);
    EXPECT_SUCCESS(MPI_Type_size(found, &size));
    EXPECT_EQ(size, 8);
    EXPECT_SUCCESS(MPI_Type_free(&found));
}

TEST(Handles, AMillionMayExistAndThenTheLimitIsStated) {
    if (world_size() > 1) GTEST_SKIP();
    std::vector<MPI_Info> infos;
    int result = MPI_SUCCESS;
    for (MPI_Info info; infos.size() < 2'000'000 && (result = MPI_Info_create(&info)) == MPI_SUCCESS;)
        infos.push_back(info);
    EXPECT_GT(infos.size(), 1'000'000);
    EXPECT_ERROR(result, MPI_ERR_NO_MEM, "1048576 info objects exist");
    for (MPI_Info& info : infos) MPI_Info_free(&info);
}

#ifndef MPI_ABI_VERSION
TEST(Handles, ConvertToFortransAndBack) {
    EXPECT_EQ(MPI_Comm_f2c(MPI_Comm_c2f(world)), world);
    EXPECT_EQ(MPI_Type_c2f(MPI_DOUBLE), 0x4c00080b);
    EXPECT_EQ(MPI_Request_f2c(MPI_Request_c2f(MPI_REQUEST_NULL)), MPI_REQUEST_NULL);
    EXPECT_EQ(MPI_File_f2c(MPI_File_c2f(MPI_FILE_NULL)), MPI_FILE_NULL);
}

TEST(ErrorCodes, HaveTheirClassInTheLowBitsAndOutliveTheirSentences) {
    const auto bad_send = [](int tag) { return MPI_Send(nullptr, 0, MPI_INT, 0, tag, world); };
    const int first = bad_send(-10), second = bad_send(-11);
    EXPECT_EQ(first & 0x7f, MPI_ERR_TAG);
    EXPECT_LE(first, MPI_ERR_LASTCODE);
    EXPECT_EQ(error_text_of(first), "MPI_Send: tag -10 is negative; a send needs 0 or more");
    EXPECT_ERROR(second, MPI_ERR_TAG, "tag -11");
    for (int count = 0; count < 1024; ++count) bad_send(-12);
    EXPECT_EQ(error_class_of(first), MPI_ERR_TAG);
    EXPECT_EQ(error_text_of(first), error_text_of(MPI_ERR_TAG));
}
#endif

TEST(ErrorCodes, AResultTooLargeForAnIntIsNeverCutShort) {
    MPI_Datatype huge;
    MPI_Type_contiguous(1 << 30, MPI_DOUBLE, &huge);
    int size = 0;
    MPI_Count large_size = 0;
    EXPECT_SUCCESS(MPI_Type_size(huge, &size));
    EXPECT_SUCCESS(MPI_Type_size_c(huge, &large_size));
    EXPECT_EQ(size, MPI_UNDEFINED);
    EXPECT_EQ(large_size, MPI_Count{8} << 30);
    MPI_Type_free(&huge);
}

std::vector<std::pair<MPI_Comm, int>> heard;

void note_error(MPI_Comm* comm, int* code, ...) {
    int size = 0;
    EXPECT_SUCCESS(MPI_Comm_size(*comm, &size));
    heard.emplace_back(*comm, error_class_of(*code));
}

TEST(ErrorHandlers, ErrorsGoToTheirOwnCommunicatorEvenOnceItIsFreed) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    const MPI_Comm original = comm;
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);

    std::vector<int> data(2), buffer(1);
    MPI_Send(data.data(), 1, MPI_DATATYPE_NULL, 0, 0, comm);
    MPI_Send(data.data(), 1, MPI_INT, 0, 0, MPI_COMM_NULL);
    MPI_Request first = start_receive(buffer, 0, 0, comm), second = start_receive(buffer, 0, 0, comm);
    for (int count = 0; count < 2; ++count) MPI_Send(data.data(), 2, MPI_INT, 0, 0, comm);
    MPI_Comm_free(&comm);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    MPI_Waitall(1, &second, MPI_STATUSES_IGNORE);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT_THAT(heard,
                ElementsAre(std::pair(original, MPI_ERR_TYPE), std::pair(MPI_COMM_SELF, MPI_ERR_COMM),
                            std::pair(original, MPI_ERR_TRUNCATE), std::pair(original, MPI_ERR_IN_STATUS)));
}

void throw_own_exception(MPI_Comm*, int*, ...) { throw std::domain_error("the user's own"); }

TEST(ErrorHandlers, AnExceptionFromOneReachesTheCaller) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_own_exception, &handler);
    MPI_Comm_set_errhandler(world, handler);
    EXPECT_THROW(MPI_Send(nullptr, -1, MPI_INT, 0, 0, world), std::domain_error);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
}

#ifndef MPI_ABI_VERSION
TEST(Statuses, HoldTheirSizeAsMpichsDo) {
    MPI_Status status = soiled_status();
    const MPI_Count bytes = (MPI_Count{3} << 32) + 0x8000'0005;
    EXPECT_SUCCESS(MPI_Status_set_elements_c(&status, MPI_BYTE, bytes));
    EXPECT_SUCCESS(MPI_Status_set_cancelled(&status, 1));
    EXPECT_SUCCESS(MPI_Status_set_source(&status, MPI_PROC_NULL));
    EXPECT_SUCCESS(MPI_Status_set_tag(&status, 6));
    EXPECT_SUCCESS(MPI_Status_set_error(&status, MPI_ERR_IO));
    MPI_Fint fields[MPI_F_STATUS_SIZE];
    EXPECT_SUCCESS(MPI_Status_c2f(&status, fields));
    EXPECT_THAT(fields, ElementsAre(static_cast<int>(0x8000'0005), 3 << 1 | 1, MPI_PROC_NULL, 6, MPI_ERR_IO));

    MPI_F08_status modern;
    MPI_Status back = soiled_status();
    EXPECT_SUCCESS(MPI_Status_f2f08(fields, &modern));
    EXPECT_SUCCESS(MPI_Status_f082c(&modern, &back));
    MPI_Count count = 0;
    int source = 0, tag = 0, error = 0;
    EXPECT_SUCCESS(MPI_Get_count_c(&back, MPI_BYTE, &count));
    EXPECT_SUCCESS(MPI_Status_get_source(&back, &source));
    EXPECT_SUCCESS(MPI_Status_get_tag(&back, &tag));
    EXPECT_SUCCESS(MPI_Status_get_error(&back, &error));
    EXPECT_EQ(std::tuple(count, source, tag, error), std::tuple(bytes, MPI_PROC_NULL, 6, MPI_ERR_IO));
    EXPECT_TRUE(was_cancelled(back));

    EXPECT_ERROR(MPI_Status_c2f(MPI_STATUS_IGNORE, fields), MPI_ERR_ARG, "MPI_STATUS_IGNORE");
    EXPECT_ERROR(MPI_Status_f2c(MPI_F_STATUS_IGNORE, &back), MPI_ERR_ARG, "MPI_STATUS_IGNORE");
    EXPECT_ERROR(MPI_Test_cancelled(nullptr, &tag), MPI_ERR_ARG, "status is NULL");
}
#endif

}  // namespace
}  // namespace methane::test
