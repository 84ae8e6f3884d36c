// MPIX_Quiesce and MPIX_Resume. Where a test goes on in a forked copy, so do all the tests after it.
#include <dirent.h>
#include <mpix_coll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <numeric>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "support.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> entries_of(const char* folder) {
    std::vector<std::string> names;
    DIR* listing = opendir(folder);
    while (const dirent* entry = readdir(listing)) {
        if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
    }
    closedir(listing);
    return names;
}

std::set<std::string> open_files() {
    std::set<std::string> files;
    for (const std::string& number : entries_of("/proc/self/fd")) {
        char target[4096];
        const ssize_t length = readlink(("/proc/self/fd/" + number).c_str(), target, sizeof target);
        if (length > 0) files.emplace(target, length);
    }
    return files;
}

std::vector<std::string> shared_mappings() {
    std::vector<std::string> lines;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.substr(line.find(' ') + 1, 4) == "rw-s") lines.push_back(line);
    }
    return lines;
}

std::set<std::string> files_before_init;
std::vector<std::string> hooks_run;
int failing_rank = -1, own_rank = 0;

int note(const char* hook, int code = 0) {
    hooks_run.emplace_back(hook);
    return code;
}

int send_nothing(MPIX_Coll_call* /*call*/) { return MPIX_COLL_LAST; }

}  // namespace

// It is called just before MPI_Init.
int required_thread_level() {
    for (const std::string& file : open_files()) {
        if (!file.starts_with("socket:")) files_before_init.insert(file);
    }
    static const MPIX_Coll_algorithm unused = {"barrier", "unused", "", nullptr, 0, send_nothing, nullptr};
    static MPIX_Coll_module module = {};
    module.interface_version = MPIX_COLL_INTERFACE;
    module.name = "witness";
    module.algorithms = &unused;
    module.algorithm_count = 1;
    module.most_threads = 3;
    module.supports_checkpoints = 1;
    module.on_interrupt = [] { note("interrupt"); };
    module.on_checkpoint = [] { return note("checkpoint", own_rank == failing_rank ? 7 : 0); };
    module.on_continue = [] { return note("continue"); };
    module.on_restart = [] { return note("restart"); };
    MPIX_Coll_register(&module);
    return MPI_THREAD_MULTIPLE;
}

namespace {

// The original stays out of MPI, and ends as its copy does.
void go_on_in_copy() {
    const unsigned seconds_left = alarm(0);
    const pid_t copy = fork();
    if (copy == 0) {
        alarm(seconds_left);
        return;
    }
    int status = 1;
    waitpid(copy, &status, 0);
    _exit(status == 0 ? 0 : 1);
}

void expect_nothing_held() {
    EXPECT_EQ(open_files(), files_before_init);
    EXPECT_THAT(shared_mappings(), IsEmpty());
    // A thread that has been joined may still be listed for a moment.
    for (int look = 0; look < 1000 && entries_of("/proc/self/task").size() > 1; ++look) usleep(1000);
    EXPECT_EQ(entries_of("/proc/self/task").size(), 1);
}

int sum_of_ones(MPI_Comm comm) {
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    return sum;
}

std::vector<int> pattern(int length, int seed) {
    std::vector<int> values(length);
    std::iota(values.begin(), values.end(), 1000 * seed);
    return values;
}

class Checkpoints : public testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        own_rank = world_rank();
        hooks_run.clear();
    }
    static void checkpoint() {
        ASSERT_SUCCESS(MPIX_Quiesce());
        expect_nothing_held();
        if (GetParam()) go_on_in_copy();
        ASSERT_SUCCESS(MPIX_Resume());
    }
};
INSTANTIATE_TEST_SUITE_P(, Checkpoints, testing::Bool(),
                         [](const auto& test) { return test.param ? "InACopy" : "InPlace"; });

TEST_P(Checkpoints, ModulesHearOfEachStep) {
    checkpoint();
    EXPECT_THAT(hooks_run, ElementsAre("interrupt", "checkpoint", GetParam() ? "restart" : "continue"));
}

// Each message has its send and its receive on either side of a checkpoint, in all combinations.
TEST_P(Checkpoints, MessagesOfAllLengthsSurviveInOrder) {
    constexpr int lengths[] = {0, 1, 500, 9000, 40000, 300000}, messages = 48, rounds = 3;
    std::mt19937 random(7);
    std::vector<std::vector<int>> out(messages), in(messages);
    std::vector<MPI_Request> requests;
    requests.reserve(2 * messages);
    int sent = 0, posted = 0;
    for (int index = 0; index < messages; ++index) {
        out[index] = pattern(lengths[random() % 6], index + world_rank());
        in[index].resize(out[index].size());
    }
    for (int round = 1; round <= rounds; ++round) {
        for (const int end = round == rounds ? messages : round * 16 - 8 + round % 2 * 16; sent < end; ++sent)
            (sent % 3 == 0 ? MPI_Issend : MPI_Isend)(out[sent].data(), std::ssize(out[sent]), MPI_INT,
                                                     right_rank(), 0, MPI_COMM_WORLD,
                                                     &requests.emplace_back());
        for (const int end = round == rounds ? messages : round * 24 - 12; posted < end; ++posted)
            MPI_Irecv(in[posted].data(), std::ssize(in[posted]), MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                      &requests.emplace_back());
        checkpoint();
    }
    EXPECT_SUCCESS(MPI_Waitall(2 * messages, requests.data(), MPI_STATUSES_IGNORE));
    for (int index = 0; index < messages; ++index)
        EXPECT_TRUE(in[index] == pattern(std::ssize(in[index]), index + left_rank())) << "message " << index;
}

TEST_P(Checkpoints, ObjectsAndPersistentRequestsSurvive) {
    MPI_Comm half, copy;
    MPI_Datatype every_other;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    int out[3] = {}, in[2] = {}, term = 0, sum = 0, claimed = 0;
    MPI_Request requests[3];
    MPI_Send_init(out, 1, every_other, right_rank(), 1, copy, &requests[0]);
    MPI_Recv_init(in, 2, MPI_INT, left_rank(), 1, copy, &requests[1]);
    MPI_Allreduce_init(&term, &sum, 1, MPI_INT, MPI_SUM, half, MPI_INFO_NULL, &requests[2]);
    MPI_Message message;
    MPI_Send(&own_rank, 1, MPI_INT, right_rank(), 2, copy);
    MPI_Mprobe(left_rank(), 2, copy, &message, MPI_STATUS_IGNORE);

    for (int round = 1; round <= 40; ++round) {  // enough for the collectives to move to shared slots
        out[0] = out[2] = term = round;
        MPI_Startall(3, requests);
        if (round % 20 == 0) checkpoint();
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        EXPECT_THAT(in, ElementsAre(round, round));
        EXPECT_EQ(sum, round * size_of(half));
        EXPECT_EQ(sum_of_ones(copy), world_size());
    }
    MPI_Mrecv(&claimed, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    EXPECT_EQ(claimed, left_rank());
    for (MPI_Request& request : requests) MPI_Request_free(&request);
    MPI_Type_free(&every_other);
    MPI_Comm_free(&half);
    MPI_Comm_free(&copy);
}

TEST_P(Checkpoints, ACollectiveThatOnlyOneRankHasStartedSurvives) {
    std::vector<int> values(50000, 1);
    MPI_Request request;
    const auto start = [&] {
        MPI_Iallreduce(MPI_IN_PLACE, values.data(), 50000, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    };
    if (world_rank() == 0) start();
    checkpoint();
    if (world_rank() != 0) start();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(std::count(values.begin(), values.end(), world_size()), 50000);
}

TEST_P(Checkpoints, AWindowOnTheProgramsMemorySurvivesOnOneNode) {
    MPI_Comm node;
    MPI_Win window;
    int cell = -1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, node, &window);
    const int rank = rank_in(node), size = size_of(node);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    checkpoint();
    MPI_Win_fence(0, window);
    EXPECT_EQ(cell, (rank + size - 1) % size);
    MPI_Win_free(&window);
    MPI_Comm_free(&node);
}

TEST_P(Checkpoints, AFilesSharedPointerSurvives) {
    const std::string path = "checkpoints." + std::to_string(getppid());
    std::vector<char> name(path.begin(), path.end());
    name.resize(64);
    MPI_Bcast(name.data(), 64, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_File file;
    ASSERT_SUCCESS(MPI_File_open(MPI_COMM_WORLD, name.data(),
                                 MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                                 &file));
    MPI_File_write_shared(file, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE);
    ASSERT_SUCCESS(MPIX_Quiesce());
    if (GetParam()) go_on_in_copy();
    ASSERT_SUCCESS(MPIX_Resume());
    MPI_Offset position = -1;
    MPI_File_get_position_shared(file, &position);
    EXPECT_EQ(position, 2 * world_size());
    MPI_File_close(&file);
}

TEST(Refusals, AWindowIsNamedOnAllRanks) {
    const int last = world_size() - 1;
    MPI_Win window = MPI_WIN_NULL;
    void* memory = nullptr;
    if (world_rank() == last) {
        MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_SELF, &memory, &window);
        MPI_Win_set_name(window, "halo");
    }
    EXPECT_ERROR(MPIX_Quiesce(), MPI_ERR_OTHER,
                 "on rank " + std::to_string(last) + ", window \"halo\" cannot be");
    if (world_rank() == last) MPI_Win_free(&window);
    ASSERT_SUCCESS(MPIX_Quiesce());
    EXPECT_SUCCESS(MPIX_Resume());
}

TEST(Refusals, AModuleIsNamedOnAllRanksAndContinues) {
    own_rank = world_rank();
    failing_rank = world_size() - 1;
    hooks_run.clear();
    EXPECT_ERROR(MPIX_Quiesce(), MPI_ERR_OTHER,
                 "the checkpoint hook of the collective module \"witness\" returned 7");
    failing_rank = -1;
    EXPECT_THAT(hooks_run, ElementsAre("interrupt", "checkpoint", "continue"));
    EXPECT_EQ(sum_of_ones(MPI_COMM_WORLD), world_size());
}

// Whether it can be saved depends on the netmod.
TEST(Refusals, ANetmodsOwnCollectiveIsSavedOrNamed) {
    MPI_Request request;
    if (world_rank() == 0) MPI_Ibarrier(MPI_COMM_WORLD, &request);
    if (const int code = MPIX_Quiesce(); code == MPI_SUCCESS) {
        EXPECT_SUCCESS(MPIX_Resume());
    } else {
        EXPECT_ERROR(code, MPI_ERR_OTHER, "module \"netmod\" cannot be saved");
    }
    if (world_rank() != 0) MPI_Ibarrier(MPI_COMM_WORLD, &request);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

TEST(Refusals, AThreadThatWaitsInMpiIsNamed) {
    std::atomic<pid_t> id = 0;
    const std::jthread waiter([&] {
        id = gettid();
        MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    });
    for (std::string state; state != "S"; std::this_thread::yield())
        std::ifstream("/proc/self/task/" + std::to_string(id) + "/stat") >> state >> state >> state;
    EXPECT_ERROR(MPIX_Quiesce(), MPI_ERR_OTHER, "another thread is waiting");
    MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
}

TEST(Refusals, CallsOutOfTurnSaySo) {
    EXPECT_ERROR(MPIX_Resume(), MPI_ERR_OTHER, "without MPIX_Quiesce");
    ASSERT_SUCCESS(MPIX_Quiesce());
    MPI_Session session;
    EXPECT_ERROR(MPI_Barrier(MPI_COMM_WORLD), MPI_ERR_OTHER, "between MPIX_Quiesce and MPIX_Resume");
    EXPECT_ERROR(MPIX_Quiesce(), MPI_ERR_OTHER, "between MPIX_Quiesce and MPIX_Resume");
    EXPECT_ERROR(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_ERR_OTHER, "between");
    EXPECT_SUCCESS(MPIX_Resume());
}

}  // namespace
}  // namespace methane::test
