#include "messages.hpp"

namespace methane::test {
namespace {

constexpr int large_bytes = large_count * sizeof(int);

// Overwrites the data at once, as the caller of a buffered send may.
int buffered_send(int count, int tag, MPI_Comm comm = world) {
    std::vector<int> data = data_from(world_rank(), count);
    const int result = MPI_Bsend(data.data(), count, MPI_INT, right_rank(), tag, comm);
    data.assign(count, -1);
    return result;
}

std::pair<void*, int> detach() {
    std::pair<void*, int> space{&space, -1};
    EXPECT_SUCCESS(MPI_Buffer_detach(&space.first, &space.second));
    return space;
}

TEST(Buffered, SendsReturnBeforeAnyReceiveAndReuseFreedRoom) {
    std::vector<char> space(3 * (large_bytes + MPI_BSEND_OVERHEAD));
    ASSERT_SUCCESS(MPI_Buffer_attach(space.data(), space.size()));
    for (int tag = 0; tag < 3; ++tag) EXPECT_SUCCESS(buffered_send(large_count, tag));
    EXPECT_ERROR(buffered_send(large_count, 3), MPI_ERR_BUFFER, "no room for a message of 4194304");
    MPI_Barrier(world);
    for (const int tag : {1, 0, 2, 1, 0}) {
        expect_message(left_rank(), tag, large_count);
        // The receiver's word that it has the message follows the message's own acknowledgement.
        MPI_Sendrecv(nullptr, 0, MPI_INT, left_rank(), 9, nullptr, 0, MPI_INT, right_rank(), 9, world,
                     MPI_STATUS_IGNORE);
        EXPECT_SUCCESS(buffered_send(large_count, tag));
    }
    for (int tag = 0; tag < 3; ++tag) expect_message(left_rank(), tag, large_count);
    EXPECT_EQ(detach(), (std::pair<void*, int>(space.data(), space.size())));
}

TEST(Buffered, ABufferThatHasEmptiedFillsFromItsStartAgain) {
    constexpr int tenth = large_count / 4;
    std::vector<char> space(10 * tenth * sizeof(int));
    MPI_Buffer_attach(space.data(), space.size());
    for (const std::array<int, 2> tenths : {std::array{4, 1}, std::array{1, 8}}) {
        for (const int length : tenths) ASSERT_SUCCESS(buffered_send(length * tenth, 0));
        MPI_Barrier(world);
        for (const int length : tenths) expect_message(left_rank(), 0, length * tenth);
        MPI_Sendrecv(nullptr, 0, MPI_INT, left_rank(), 9, nullptr, 0, MPI_INT, right_rank(), 9, world,
                     MPI_STATUS_IGNORE);
    }
    detach();
}

TEST(Buffered, DetachingWaitsUntilTheBufferIsNotNeeded) {
    std::vector<char> space(large_bytes + MPI_BSEND_OVERHEAD);
    std::vector<int> buffer(large_count);
    MPI_Buffer_attach(space.data(), space.size());
    EXPECT_SUCCESS(buffered_send(large_count, 0));
    MPI_Request receive = start_receive(buffer, left_rank(), 0);
    detach();
    space.assign(space.size(), 0);
    finish(receive);
    EXPECT_TRUE(buffer == data_from(left_rank(), large_count));
}

TEST(Buffered, AnAutomaticBufferTakesAnyAmountAndCanBeFlushed) {
    ASSERT_SUCCESS(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
    const std::vector<int> counts{large_count, 0, 5, large_count, 20'000};
    for (const int count : counts) EXPECT_SUCCESS(buffered_send(count, 0));
    MPI_Request flush;
    EXPECT_SUCCESS(MPI_Buffer_iflush(&flush));
    EXPECT_SUCCESS(buffered_send(large_count, 1));
    EXPECT_FALSE(is_done(flush));
    MPI_Barrier(world);
    for (const int count : counts) expect_message(left_rank(), 0, count);
    finish(flush);  // although the later message is still in the buffer
    MPI_Barrier(world);
    expect_message(left_rank(), 1, large_count);
    EXPECT_SUCCESS(MPI_Buffer_flush());
    EXPECT_EQ(detach().first, MPI_BUFFER_AUTOMATIC);
}

TEST(Buffered, ANonblockingOneIsDoneAtOnceAndPacksItsDatatype) {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Datatype type = every_other_int(2);
    std::vector<int> data{1, 2, 3}, buffer(2);
    MPI_Request send;
    EXPECT_SUCCESS(MPI_Ibsend(data.data(), 1, type, right_rank(), 0, world, &send));
    EXPECT_TRUE(is_done(send));
    finish(send);
    MPI_Recv(buffer.data(), 2, MPI_INT, left_rank(), 0, world, MPI_STATUS_IGNORE);
    EXPECT_THAT(buffer, testing::ElementsAre(1, 3));
    MPI_Type_free(&type);
    detach();
}

TEST(Buffered, ACommunicatorsBufferServesItAlone) {
    MPI_Comm comm;
    MPI_Comm_dup(world, &comm);
    std::vector<char> space(1000);
    ASSERT_SUCCESS(MPI_Comm_attach_buffer(comm, space.data(), space.size()));
    EXPECT_ERROR(buffered_send(1, 0), MPI_ERR_BUFFER, "no buffer is attached");
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    EXPECT_ERROR(buffered_send(251, 0, comm), MPI_ERR_BUFFER, "buffer of 1000 bytes");
    EXPECT_SUCCESS(buffered_send(200, 0, comm));
    expect_message(left_rank(), 0, 200, comm);

    MPI_Request flush;
    EXPECT_SUCCESS(MPI_Comm_iflush_buffer(comm, &flush));
    finish(flush);
    EXPECT_SUCCESS(MPI_Comm_flush_buffer(comm));
    void* address = nullptr;
    MPI_Count size = 0;
    EXPECT_SUCCESS(MPI_Comm_detach_buffer_c(comm, &address, &size));
    EXPECT_EQ(address, space.data());
    EXPECT_EQ(size, 1000);
    MPI_Comm_free(&comm);
    detach();
}

TEST(Buffered, FreeingACommunicatorDetachesItsBuffer) {
    for (int round = 0; round < 3; ++round) {
        MPI_Comm comm;
        MPI_Comm_dup(world, &comm);
        std::vector<char> space(large_bytes + MPI_BSEND_OVERHEAD);
        std::vector<int> buffer(large_count);
        ASSERT_SUCCESS(MPI_Comm_attach_buffer(comm, space.data(), space.size()));
        EXPECT_SUCCESS(buffered_send(large_count, 0, comm));
        MPI_Request receive = start_receive(buffer, left_rank(), 0, comm);
        MPI_Comm_free(&comm);
        space.assign(space.size(), 0);
        finish(receive);
        EXPECT_TRUE(buffer == data_from(left_rank(), large_count));
    }
}

TEST(Buffered, BadBuffersAreRefused) {
    char space[100];
    EXPECT_ERROR(MPI_Buffer_attach(space, -4), MPI_ERR_ARG, "size -4");
    EXPECT_ERROR(MPI_Buffer_attach(nullptr, 100), MPI_ERR_BUFFER, "NULL");
    EXPECT_EQ(detach(), (std::pair<void*, int>(nullptr, 0)));
    EXPECT_SUCCESS(MPI_Buffer_attach(space, 100));
    EXPECT_ERROR(MPI_Buffer_attach(space, 100), MPI_ERR_BUFFER, "attached already");
    detach();
}

TEST(AllocMem, GivesAlignedMemoryThatCarriesMessages) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    for (const int count : {0, 3, large_count}) {
        int* memory = nullptr;
        ASSERT_SUCCESS(MPI_Alloc_mem(count * sizeof(int), info, &memory));
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 65536, 0);
        const std::vector<int> data = data_from(world_rank(), count);
        std::copy(data.begin(), data.end(), memory);
        MPI_Request send;
        MPI_Isend(memory, count, MPI_INT, right_rank(), 0, world, &send);
        expect_message(left_rank(), 0, count);
        finish(send);
        EXPECT_SUCCESS(MPI_Free_mem(memory));
    }
    void* memory = nullptr;
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "48");
    EXPECT_ERROR(MPI_Alloc_mem(8, info, &memory), MPI_ERR_INFO_VALUE, "48");
    EXPECT_ERROR(MPI_Alloc_mem(-8, MPI_INFO_NULL, &memory), MPI_ERR_ARG, "size -8");
    EXPECT_ERROR(MPI_Alloc_mem(MPI_Aint{1} << 60, MPI_INFO_NULL, &memory), MPI_ERR_NO_MEM);
    EXPECT_ERROR(MPI_Free_mem(&memory), MPI_ERR_BASE);
    MPI_Info_free(&info);
}

}  // namespace
}  // namespace methane::test
