// Sessions beside the world model. test/unit/mpi/sessions_test.cpp has the jobs without MPI_Init.
#include <algorithm>
#include <numeric>
#include <thread>
#include <vector>

#include "support.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;

std::string take_value(MPI_Info info, const char* key) {
    char value[MPI_MAX_INFO_VAL] = "";
    int room = sizeof value, found = 0;
    MPI_Info_get_string(info, key, &room, value, &found);
    MPI_Info_free(&info);
    return value;
}

MPI_Info info_with(const char* key, const char* value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

int sum_over(MPI_Comm comm, int value) {
    int sum = -1;
    EXPECT_SUCCESS(MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm));
    return sum;
}

class Sessions : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_SUCCESS(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
        ASSERT_SUCCESS(MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone));
    }
    void TearDown() override {
        MPI_Group_free(&everyone);
        EXPECT_SUCCESS(MPI_Session_finalize(&session));
        EXPECT_EQ(session, MPI_SESSION_NULL);
    }

    static MPI_Comm comm_of(MPI_Group group, const std::string& tag = "test") {
        MPI_Comm comm = MPI_COMM_NULL;
        EXPECT_SUCCESS(
            MPI_Comm_create_from_group(group, tag.c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
        return comm;
    }
    MPI_Group every_other(int first) const {
        int range[1][3] = {{first, world_size() - 1, 2}};
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Group_range_incl(everyone, 1, range, &group);
        return group;
    }

    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group everyone = MPI_GROUP_NULL;
};

TEST_F(Sessions, ListTheirProcessSets) {
    int count = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    std::vector<std::string> names;
    for (int index = 0; index < count; ++index) {
        int room = 0;
        EXPECT_SUCCESS(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &room, nullptr));
        std::vector<char> name(room, 'x');
        EXPECT_SUCCESS(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &room, name.data()));
        names.emplace_back(name.data());
    }
    EXPECT_THAT(names, ElementsAre("mpi://WORLD", "mpi://SELF", "mpix://SHARED"));

    char cut[4];
    int room = sizeof cut;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &room, cut);
    EXPECT_STREQ(cut, "mpi");
    EXPECT_EQ(room, 12);
    EXPECT_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, count, &room, cut), MPI_ERR_ARG);

    MPI_Info info;
    MPI_Session_get_pset_info(session, "mpi://world", &info);
    EXPECT_EQ(take_value(info, "mpi_size"), std::to_string(world_size()));
    EXPECT_ERROR(MPI_Session_get_pset_info(session, "mpi://MARS", &info), MPI_ERR_ARG, "mpi://MARS");
}

TEST_F(Sessions, OverlappingGroupsMayShareATag) {
    MPI_Group half = every_other(world_rank() % 2);
    MPI_Comm half_comm = comm_of(half), first = comm_of(everyone), second = comm_of(everyone);
    EXPECT_EQ(rank_in(half_comm), world_rank() / 2);
    EXPECT_EQ(sum_over(half_comm, 1), (world_size() + 1 - world_rank() % 2) / 2);

    int found = 1, value = 0;
    const int sent = 7;
    MPI_Send(&sent, 1, MPI_INT, right_rank(), 0, first);
    MPI_Probe(left_rank(), 0, first, MPI_STATUS_IGNORE);
    MPI_Iprobe(left_rank(), 0, second, &found, MPI_STATUS_IGNORE);
    EXPECT_FALSE(found);
    MPI_Recv(&value, 1, MPI_INT, left_rank(), 0, first, MPI_STATUS_IGNORE);
    EXPECT_EQ(value, 7);
    for (MPI_Comm* comm : {&half_comm, &first, &second}) MPI_Comm_free(comm);
    MPI_Group_free(&half);
    EXPECT_EQ(comm_of(MPI_GROUP_EMPTY), MPI_COMM_NULL);
}

TEST_F(Sessions, TwoGroupsMakeAnInterCommunicator) {
    SKIP_UNLESS_RANKS(2);
    const int side = world_rank() % 2;
    MPI_Group local = every_other(side), remote = every_other(1 - side);
    int local_size = 0, remote_size = 0;
    MPI_Group_size(local, &local_size);
    MPI_Group_size(remote, &remote_size);
    const int leader = local_size - 1;
    const bool leads = world_rank() / 2 == leader;
    MPI_Comm inter;
    ASSERT_SUCCESS(MPI_Intercomm_create_from_groups(local, leader, leads ? remote : MPI_GROUP_NULL,
                                                    leads ? remote_size - 1 : -5, "both", MPI_INFO_NULL,
                                                    MPI_ERRORS_RETURN, &inter));
    EXPECT_EQ(sum_over(inter, 1 + side), remote_size * (2 - side));
    MPI_Comm_free(&inter);

    EXPECT_ERROR(MPI_Intercomm_create_from_groups(local, 0, everyone, 0, "both", MPI_INFO_NULL,
                                                  MPI_ERRORS_RETURN, &inter),
                 MPI_ERR_GROUP);
    EXPECT_ERROR(MPI_Comm_create_from_group(remote, "other", MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter),
                 MPI_ERR_GROUP, "not in the group");
    MPI_Group_free(&local);
    MPI_Group_free(&remote);
}

int handler_calls = 0;
MPI_Session failed_session = MPI_SESSION_NULL;

void count_call(MPI_Session* session, int* /*code*/, ...) {
    ++handler_calls;
    failed_session = *session;
}

TEST_F(Sessions, HearOfTheirOwnErrorsAndThoseOfTheirGroups) {
    MPI_Errhandler handler;
    MPI_Session_create_errhandler(count_call, &handler);
    EXPECT_SUCCESS(MPI_Session_set_errhandler(session, handler));
    MPI_Group group;
    const int outside = world_size();
    EXPECT_ERROR(MPI_Group_from_session_pset(session, "none", &group), MPI_ERR_ARG);
    EXPECT_ERROR(MPI_Group_incl(everyone, 1, &outside, &group), MPI_ERR_RANK);
    EXPECT_SUCCESS(MPI_Session_call_errhandler(session, MPI_ERR_OTHER));
    EXPECT_EQ(handler_calls, 3);
    EXPECT_EQ(failed_session, session);

    MPI_Info info = info_with("thread_level", "plenty");
    MPI_Session refused = MPI_SESSION_NULL;
    EXPECT_ERROR(MPI_Session_init(info, handler, &refused), MPI_ERR_INFO_VALUE, "plenty");
    EXPECT_EQ(handler_calls, 4);
    EXPECT_ERROR(MPI_Session_finalize(&refused), MPI_ERR_SESSION);
    EXPECT_ERROR(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler), MPI_ERR_ARG, "sessions");
    MPI_Info_free(&info);
    MPI_Errhandler_free(&handler);
}

TEST_F(Sessions, ABufferServesTheSessionsCommunicatorsAlone) {
    MPI_Comm comm = comm_of(everyone), copy;
    MPI_Comm_dup(comm, &copy);
    std::vector<char> space(1000);
    EXPECT_SUCCESS(MPI_Session_attach_buffer(session, space.data(), 1000));
    int value = world_rank();
    EXPECT_ERROR(MPI_Bsend(&value, 1, MPI_INT, right_rank(), 0, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    EXPECT_SUCCESS(MPI_Bsend(&value, 1, MPI_INT, right_rank(), 0, copy));
    MPI_Recv(&value, 1, MPI_INT, left_rank(), 0, copy, MPI_STATUS_IGNORE);
    EXPECT_EQ(value, left_rank());
    MPI_Request flush;
    MPI_Session_iflush_buffer(session, &flush);
    EXPECT_SUCCESS(MPI_Wait(&flush, MPI_STATUS_IGNORE));
    void* address = nullptr;
    int size = 0;
    MPI_Session_detach_buffer(session, &address, &size);
    EXPECT_EQ(address, space.data());
    EXPECT_EQ(size, 1000);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);
}

TEST_F(Sessions, LetGoOfTheBuffersOfTheirCommunicators) {
    constexpr int count = 1 << 20;
    MPI_Session other = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &other);
    MPI_Group_from_session_pset(other, "mpi://WORLD", &group);
    MPI_Comm comm = comm_of(group);
    MPI_Group_free(&group);
    std::vector<int> space(count), data(count, world_rank());
    MPI_Comm_attach_buffer(comm, space.data(), count * sizeof(int));
    if (world_rank() == 0 && world_size() > 1) {
        EXPECT_SUCCESS(MPI_Bsend(data.data(), count, MPI_INT, 1, 0, comm));
    } else if (world_rank() == 1) {
        usleep(20'000);
        MPI_Recv(data.data(), count, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        EXPECT_TRUE(data == std::vector<int>(count, 0));
    }
    EXPECT_SUCCESS(MPI_Session_finalize(&other));
    space.assign(count, -1);
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST_F(Sessions, FinishTheTransfersWhoseRequestsWereFreed) {
    constexpr int count = 1 << 20;
    for (const bool is_one_request : {false, true}) {
        MPI_Comm comm = comm_of(everyone);
        std::vector<int> sent(count, world_rank()), received(count, -1);
        MPI_Request request = MPI_REQUEST_NULL;
        if (is_one_request) {
            MPI_Isendrecv(sent.data(), count, MPI_INT, right_rank(), 0, received.data(), count, MPI_INT,
                          left_rank(), 0, comm, &request);
        } else {
            MPI_Isend(sent.data(), count, MPI_INT, right_rank(), 0, comm, &request);
            MPI_Request_free(&request);
            MPI_Irecv(received.data(), count, MPI_INT, left_rank(), 0, comm, &request);
        }
        MPI_Request_free(&request);
        MPI_Comm_free(&comm);
        TearDown();
        std::fill(sent.begin(), sent.end(), -2);
        EXPECT_EQ(std::count(received.begin(), received.end(), left_rank()), count);
        SetUp();
    }
}

TEST_F(Sessions, HaveOnlyTheTagBoundOfThePredefinedAttributes) {
    MPI_Comm comm = comm_of(everyone);
    for (const int key : {MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_UNIVERSE_SIZE,
                          MPI_LASTUSEDCODE, MPI_APPNUM}) {
        int *value = nullptr, found = -1;
        EXPECT_SUCCESS(MPI_Comm_get_attr(comm, key, &value, &found));
        EXPECT_EQ(found, key == MPI_TAG_UB) << key;
    }
    MPI_Comm_free(&comm);
}

TEST_F(Sessions, PassTheirKindsOfMemoryAndTheirHandlerToWindowsAndFiles) {
    constexpr const char *kinds = "mpi_memory_alloc_kinds", *asserted = "mpi_assert_memory_alloc_kinds";
    MPI_Info info = info_with(kinds, "cuda:device, mpi:alloc_mem,mpi:nonsense,system");
    MPI_Session own;
    MPI_Group group;
    MPI_Session_init(info, MPI_ERRORS_RETURN, &own);
    MPI_Group_from_session_pset(own, "mpi://SELF", &group);
    MPI_Comm comm = comm_of(group);
    MPI_Group_free(&group);
    MPI_Win window;
    MPI_File file;
    MPI_Info_set(info, asserted, "system,mpi:alloc_mem");
    MPI_Comm_set_info(comm, info);
    MPI_Win_create_dynamic(info, comm, &window);
    MPI_Info_set(info, asserted, "system,cuda");
    ASSERT_SUCCESS(MPI_File_open(comm, "/dev/null", MPI_MODE_RDONLY, info, &file));
    MPI_Info_free(&info);

    const auto values_of = [&](const char* key) {
        MPI_Info used[4];
        MPI_Session_get_info(own, &used[0]);
        MPI_Comm_get_info(comm, &used[1]);
        MPI_Win_get_info(window, &used[2]);
        MPI_File_get_info(file, &used[3]);
        return std::vector{take_value(used[0], key), take_value(used[1], key), take_value(used[2], key),
                           take_value(used[3], key)};
    };
    EXPECT_THAT(values_of(kinds), testing::Each("mpi,system,mpi:alloc_mem"));
    EXPECT_THAT(values_of(asserted), ElementsAre("", "system,mpi:alloc_mem", "system,mpi:alloc_mem", ""));

    MPI_Group groups[2];
    MPI_Win_get_group(window, &groups[0]);
    MPI_File_get_group(file, &groups[1]);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    for (MPI_Group& each : groups) {
        EXPECT_ERROR(MPI_Group_size(each, nullptr), MPI_ERR_ARG);
        MPI_Group_free(&each);
    }
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    MPI_File_close(&file);
    MPI_Win_free(&window);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&own);
}

TEST_F(Sessions, CommunicatorsSplitByProcessSet) {
    const auto size_of_split = [](MPI_Comm comm, const char* key, const char* value) {
        MPI_Info info = info_with(key, value);
        MPI_Comm part;
        EXPECT_SUCCESS(MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part));
        MPI_Info_free(&info);
        if (part == MPI_COMM_NULL) return 0;
        const int size = size_of(part);
        MPI_Comm_free(&part);
        return size;
    };
    MPI_Comm comm = comm_of(everyone);
    EXPECT_EQ(size_of_split(comm, "mpi_pset_name", "mpi://WORLD"), world_size());
    EXPECT_EQ(size_of_split(comm, "mpi_pset_name", "mpi://SELF"), 1);
    const int on_node = size_of_split(comm, "mpi_hw_resource_type", "mpi_shared_memory");
    EXPECT_EQ(size_of_split(comm, "mpi_pset_name", "mpix://SHARED"), on_node);
    EXPECT_EQ(size_of_split(comm, "mpi_hw_resource_type", "hwloc://Machine"), on_node);
    EXPECT_EQ(size_of_split(comm, "mpi_pset_name", "mpi://MARS"), 0);
    EXPECT_EQ(size_of_split(MPI_COMM_WORLD, "mpi_pset_name", "mpi://WORLD"), 0);
    MPI_Comm_free(&comm);
}

// The world model runs at MPI_THREAD_SINGLE here.
TEST_F(Sessions, OneMayAskForThreadsWhoseTagsKeepThemApart) {
    MPI_Info info = info_with("thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session threaded;
    ASSERT_SUCCESS(MPI_Session_init(info, MPI_ERRORS_RETURN, &threaded));
    MPI_Info_free(&info);
    MPI_Session_get_info(threaded, &info);
    ASSERT_EQ(take_value(info, "thread_level"), "MPI_THREAD_MULTIPLE");

    const int size = world_size();
    const auto work = [size](int number) {
        for (int round = 0; round < 10; ++round) {
            MPI_Session own;
            MPI_Group group;
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
            MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
            MPI_Comm comm = comm_of(group, "thread " + std::to_string(number));
            EXPECT_EQ(sum_over(comm, 100 * number + round), size * (100 * number + round));
            MPI_Comm_free(&comm);
            MPI_Group_free(&group);
            MPI_Session_finalize(&own);
        }
    };
    std::vector<std::jthread> threads(4);
    for (int number = 0; number < 4; ++number) threads[number] = std::jthread(work, number);
    threads.clear();
    MPI_Session_finalize(&threaded);
}

}  // namespace
}  // namespace methane::test
