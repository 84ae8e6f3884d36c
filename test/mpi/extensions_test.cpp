// MPICH's extensions, which only its ABI has.
#include "support.hpp"

// As MPICH's header declares them.
extern "C" {
using Destructor = void(void*);
int MPIX_Op_create_x(void (*)(void*, void*, MPI_Count, MPI_Datatype, void*), Destructor*, int, void*,
                     MPI_Op*);
int MPIX_Comm_create_errhandler_x(void (*)(MPI_Comm, int, void*), Destructor*, void*, MPI_Errhandler*);
int MPIX_Info_set_hex(MPI_Info, const char*, const void*, int);
int MPIX_Request_is_complete(MPI_Request);
int MPIX_Comm_agree(MPI_Comm, int*);
int MPIX_Comm_shrink(MPI_Comm, MPI_Comm*);
int MPIX_Comm_get_failed(MPI_Comm, MPI_Group*);
int MPIX_Comm_revoke(MPI_Comm);
int MPIX_Isend_enqueue(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);
}

namespace methane::test {
namespace {

struct State {
    int number = 0;
    int destructions = 0;
};
void destroy(void* state) { ++static_cast<State*>(state)->destructions; }

TEST(Extensions, ThereIsNoGpuSupport) {
    for (const int gpu : {MPIX_GPU_SUPPORT_CUDA, MPIX_GPU_SUPPORT_ZE, MPIX_GPU_SUPPORT_HIP}) {
        int supported = 1;
        EXPECT_SUCCESS(MPIX_GPU_query_support(gpu, &supported));
        EXPECT_EQ(supported, 0);
    }
    int supported = 0;
    EXPECT_ERROR(MPIX_GPU_query_support(9, &supported), MPI_ERR_ARG, "9 is none");
    EXPECT_EQ(MPIX_Query_cuda_support() + MPIX_Query_hip_support() + MPIX_Query_ze_support(), 0);
}

TEST(Extensions, MissingFeaturesAreRefused) {
    MPI_Request request = MPI_REQUEST_NULL;
    EXPECT_ERROR(MPIX_Isend_enqueue(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request),
                 MPI_ERR_UNSUPPORTED_OPERATION, "MPIX_Isend_enqueue: Methane does not have this extension");
    EXPECT_ERROR(MPIX_Comm_revoke(MPI_COMM_WORLD), MPI_ERR_UNSUPPORTED_OPERATION);
}

TEST(Extensions, NoProcessHasFailed) {
    MPI_Group failed = MPI_GROUP_NULL;
    EXPECT_SUCCESS(MPIX_Comm_get_failed(MPI_COMM_WORLD, &failed));
    EXPECT_EQ(failed, MPI_GROUP_EMPTY);

    int flag = ~(1 << world_rank());
    EXPECT_SUCCESS(MPIX_Comm_agree(MPI_COMM_WORLD, &flag));
    EXPECT_EQ(flag, -(1 << world_size()));

    MPI_Comm survivors = MPI_COMM_NULL;
    int comparison = MPI_UNEQUAL;
    ASSERT_SUCCESS(MPIX_Comm_shrink(MPI_COMM_WORLD, &survivors));
    EXPECT_SUCCESS(MPI_Comm_compare(survivors, MPI_COMM_WORLD, &comparison));
    EXPECT_EQ(comparison, MPI_CONGRUENT);
    EXPECT_SUCCESS(MPI_Comm_free(&survivors));
}

TEST(Extensions, AnOpHasState) {
    const auto add_with_offset = [](void* in, void* inout, MPI_Count count, MPI_Datatype, void* state) {
        for (MPI_Count i = 0; i < count; ++i)
            static_cast<int*>(inout)[i] += static_cast<int*>(in)[i] + static_cast<State*>(state)->number;
    };
    State state{.number = 100};
    MPI_Op op = MPI_OP_NULL;
    ASSERT_SUCCESS(MPIX_Op_create_x(add_with_offset, destroy, 1, &state, &op));
    int in[] = {1, 2}, inout[] = {10, 20};
    EXPECT_SUCCESS(MPI_Reduce_local(in, inout, 2, MPI_INT, op));
    EXPECT_THAT(inout, testing::ElementsAre(111, 122));
    EXPECT_EQ(state.destructions, 0);
    EXPECT_SUCCESS(MPI_Op_free(&op));
    EXPECT_EQ(state.destructions, 1);
}

TEST(Extensions, AnErrorHandlerHasState) {
    const auto note = [](MPI_Comm, int code, void* state) { static_cast<State*>(state)->number = code; };
    State state;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    ASSERT_SUCCESS(MPIX_Comm_create_errhandler_x(note, destroy, &state, &handler));
    EXPECT_SUCCESS(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler));
    EXPECT_SUCCESS(MPI_Errhandler_free(&handler));
    EXPECT_SUCCESS(MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_TAG));
    EXPECT_EQ(state.number, MPI_ERR_TAG);
    EXPECT_EQ(state.destructions, 0);
    EXPECT_SUCCESS(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    EXPECT_EQ(state.destructions, 1);
}

TEST(Extensions, AskingWhetherARequestIsCompleteLeavesItActive) {
    MPI_Request request = MPI_REQUEST_NULL;
    ASSERT_SUCCESS(MPI_Irecv(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF, &request));
    EXPECT_EQ(MPIX_Request_is_complete(request), 0);
    EXPECT_SUCCESS(MPI_Ssend(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF));
    EXPECT_EQ(MPIX_Request_is_complete(request), 1);
    MPI_Status status{};
    EXPECT_SUCCESS(MPI_Wait(&request, &status));
    EXPECT_EQ(status.MPI_TAG, 5);
}

TEST(Extensions, BytesGoIntoAnInfoAsDigits) {
    MPI_Info info = MPI_INFO_NULL;
    ASSERT_SUCCESS(MPI_Info_create(&info));
    EXPECT_SUCCESS(MPIX_Info_set_hex(info, "key", "\x01\xfe", 2));
    char value[8] = "";
    int room = sizeof value, found = 0;
    EXPECT_SUCCESS(MPI_Info_get_string(info, "key", &room, value, &found));
    EXPECT_STREQ(value, "01FE");
    EXPECT_SUCCESS(MPI_Info_free(&info));
}

TEST(Extensions, TheTwoShortFloatsAddUp) {
    const auto doubled = [](std::uint16_t bits, MPI_Datatype type) {
        std::uint16_t sum = bits;
        EXPECT_SUCCESS(MPI_Reduce_local(&bits, &sum, 1, type, MPI_SUM));
        return sum;
    };
    EXPECT_EQ(doubled(0x3e00, MPIX_C_FLOAT16), 0x4200);  // 1.5 and 3
    EXPECT_EQ(doubled(0x3fc0, MPIX_BFLOAT16), 0x4040);
}

}  // namespace
}  // namespace methane::test
