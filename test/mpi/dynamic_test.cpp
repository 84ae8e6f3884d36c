// Spawning, and communicators that span jobs. A spawned copy of this program runs the test that its arguments
// name, with a parent; so each test reads as both sides.
#include <dirent.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <latch>
#include <thread>
#include <vector>

#include "support.hpp"

namespace methane::test {

int required_thread_level() { return MPI_THREAD_MULTIPLE; }

namespace {

using testing::ElementsAre;

MPI_Comm parent() {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_get_parent(&comm);
    return comm;
}

// Asked once, as a child loses its parent when it disconnects.
bool is_child() {
    static const bool has_parent = parent() != MPI_COMM_NULL;
    return has_parent;
}

// The command line of a child that runs the current test.
struct Child {
    explicit Child(std::string extra_word = "plain") : word(std::move(extra_word)) {
        const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
        filter = std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name();
        program.resize(readlink("/proc/self/exe", program.data(), program.size()));
        arguments = {filter.data(), word.data(), nullptr};
    }
    Child(const Child&) = delete;

    std::string program = std::string(4096, '\0'), filter, word;
    std::array<char*, 3> arguments{};
};

std::string own_word() { return testing::internal::GetArgvs().back(); }

struct Hints {
    Hints(std::initializer_list<std::pair<const char*, const char*>> entries) {
        MPI_Info_create(&info);
        for (const auto& [key, value] : entries) MPI_Info_set(info, key, value);
    }
    Hints(const Hints&) = delete;
    ~Hints() { MPI_Info_free(&info); }

    MPI_Info info = MPI_INFO_NULL;
};

MPI_Comm spawn(int count, MPI_Comm comm = MPI_COMM_WORLD, const char* word = "plain") {
    Child child(word);
    MPI_Comm inter = MPI_COMM_NULL;
    EXPECT_SUCCESS(MPI_Comm_spawn(child.program.c_str(), child.arguments.data(), count, MPI_INFO_NULL,
                                  size_of(comm) - 1, comm, &inter, MPI_ERRCODES_IGNORE));
    return inter;
}

MPI_Comm other_side(int children) { return is_child() ? parent() : spawn(children); }

MPI_Comm merged(MPI_Comm inter) {
    MPI_Comm all = MPI_COMM_NULL;
    EXPECT_SUCCESS(MPI_Intercomm_merge(inter, 0, &all));
    return all;
}

int remote_size(MPI_Comm comm) {
    int size = 0;
    MPI_Comm_remote_size(comm, &size);
    return size;
}

int sum_over(MPI_Comm comm, int value) {
    int sum = 0;
    EXPECT_SUCCESS(MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm));
    return sum;
}

int world_attribute(int key) {
    int* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    return found ? *value : -1;
}

void pass_round_the_ring(MPI_Comm comm) {
    const int rank = rank_in(comm), size = size_of(comm), left = (rank + size - 1) % size;
    for (const int count : {1, 5'000, 300'000}) {
        const std::vector<int> sent(count, rank + count);
        std::vector<int> received(count);
        EXPECT_SUCCESS(MPI_Sendrecv(sent.data(), count, MPI_INT, (rank + 1) % size, 0, received.data(), count,
                                    MPI_INT, left, 0, comm, MPI_STATUS_IGNORE));
        EXPECT_TRUE(received == std::vector<int>(count, left + count));
    }
}

// Descriptors, and mappings of shared memory.
std::pair<int, int> resources() {
    int descriptors = 0, mappings = 0;
    DIR* folder = opendir("/proc/self/fd");
    while (readdir(folder)) ++descriptors;
    closedir(folder);
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) mappings += line.find("memfd:methane") != line.npos;
    return {descriptors, mappings};
}

TEST(Spawn, MergedJobsRunMessagesCollectivesAndWindows) {
    MPI_Comm inter = other_side(3), all = merged(inter);
    const int rank = rank_in(all), size = size_of(all);
    EXPECT_EQ(rank, world_rank() + (is_child() ? remote_size(inter) : 0));
    EXPECT_EQ(sum_over(inter, 1), remote_size(inter));
    pass_round_the_ring(all);
    for (int round = 0; round < 40; ++round) {  // enough for a board in shared memory
        std::vector<int> sums(20'000, rank + round);
        MPI_Allreduce(MPI_IN_PLACE, sums.data(), 20'000, MPI_INT, MPI_SUM, all);
        ASSERT_EQ(sums.back(), size * (size - 1) / 2 + size * round);
    }

    int* counter = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    ASSERT_SUCCESS(MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, all, &counter, &window));
    *counter = 0;
    MPI_Win_fence(0, window);
    for (int target = 0; target < size; ++target)
        MPI_Accumulate(&rank, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    EXPECT_EQ(*counter, size * (size - 1) / 2);
    MPI_Win_free(&window);

    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (!getenv("METHANE_NODES") &&
        std::string(getenv("METHANE_SHM") ? getenv("METHANE_SHM") : "on") == "on") {
        EXPECT_EQ(size_of(node), size);
    }
    ASSERT_SUCCESS(MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, node, &counter, &window));
    *counter = rank_in(node);
    MPI_Win_fence(0, window);
    EXPECT_EQ(counter[-rank_in(node) + size_of(node) - 1], size_of(node) - 1);
    MPI_Win_free(&window);
    for (MPI_Comm* comm : {&node, &all, &inter}) EXPECT_SUCCESS(MPI_Comm_disconnect(comm));
    EXPECT_EQ(parent(), MPI_COMM_NULL);
}

TEST(Spawn, SeveralCommandsGetTheirArgumentsAndInfo) {
    MPI_Comm inter = parent();
    if (is_child()) {
        const bool is_first = world_rank() < 2;
        EXPECT_EQ(world_size(), 3);
        EXPECT_EQ(own_word(), is_first ? "two 'words'\n" : "");
        EXPECT_EQ(world_attribute(MPI_APPNUM), is_first ? 0 : 7);
        EXPECT_GT(world_attribute(MPI_UNIVERSE_SIZE), world_size());
        std::array<char, 4096> directory{};
        EXPECT_EQ(getcwd(directory.data(), directory.size()) == std::string("/"), is_first);
        EXPECT_STREQ(getenv("GREETING"), is_first ? nullptr : "a=b c");
    } else {
        EXPECT_GT(world_attribute(MPI_UNIVERSE_SIZE), world_size());
        Child first("two 'words'\n"), second("");
        const std::size_t slash = second.program.rfind('/');
        const std::string path = "/nowhere:" + second.program.substr(0, slash);
        const Hints one{{"wdir", "/"}, {"soft", "1:2,8"}, {"host", "localhost"}};
        const Hints other{{"path", path.c_str()}, {"appnum", "7"}, {"env", "GREETING=a=b c"}};
        std::array programs{first.program.data(), second.program.data() + slash + 1};
        std::array arguments{first.arguments.data(), second.arguments.data()};
        const std::array counts{3, 1};
        const std::array infos{one.info, other.info};
        std::array codes{-1, -1, -1, -1};
        ASSERT_SUCCESS(MPI_Comm_spawn_multiple(2, programs.data(), arguments.data(), counts.data(),
                                               infos.data(), 0, MPI_COMM_WORLD, &inter, codes.data()));
        for (int& code : codes) code = error_class_of(code);
        EXPECT_THAT(codes, ElementsAre(MPI_SUCCESS, MPI_SUCCESS, MPI_ERR_SPAWN, MPI_SUCCESS));
    }
    MPI_Comm_disconnect(&inter);
}

TEST(Spawn, FailsOnEveryRankAndTheJobGoesOn) {
    const auto attempt = [](const char* program, int count, const Hints& hints, int expected_class_of_codes) {
        MPI_Comm inter = MPI_COMM_WORLD;
        std::array codes{MPI_SUCCESS, MPI_SUCCESS};
        const int result = MPI_Comm_spawn(program, MPI_ARGV_NULL, count, hints.info, 0, MPI_COMM_WORLD,
                                          &inter, codes.data());
        EXPECT_EQ(inter, MPI_COMM_NULL);
        EXPECT_EQ(error_class_of(codes[1]), expected_class_of_codes);
        return result;
    };
    EXPECT_ERROR(attempt("./no-such-program", 2, {}, MPI_ERR_SPAWN), MPI_ERR_SPAWN, "no-such-program");
    EXPECT_ERROR(attempt("false", 2, {}, MPI_ERR_SPAWN), MPI_ERR_SPAWN, "exited with code 1");
    EXPECT_ERROR(attempt("true", 2, {{"wdir", "/nowhere"}}, MPI_ERR_SPAWN), MPI_ERR_SPAWN, "/nowhere");
    EXPECT_ERROR(attempt("true", 2, {{"host", "far.invalid"}}, MPI_ERR_SPAWN), MPI_ERR_SPAWN, "far.invalid");
    EXPECT_ERROR(attempt("true", 2, {{"soft", "3:9"}}, MPI_ERR_SPAWN), MPI_ERR_SPAWN, "soft");
    EXPECT_ERROR(attempt("true", 2, {{"mpi_initial_errhandler", "mine"}}, MPI_ERR_SPAWN), MPI_ERR_INFO_VALUE,
                 "mpi_errors_return");
    EXPECT_ERROR(attempt("true", -1, {}, MPI_SUCCESS), MPI_ERR_ARG, "maxprocs");
}

TEST(Spawn, ThreeGenerationsComeTogether) {
    const bool is_grandchild = own_word() == "grandchild";
    MPI_Comm up = other_side(2), elders = merged(up), inter = MPI_COMM_NULL;
    if (is_grandchild) {
        MPI_Intercomm_create(MPI_COMM_WORLD, 0, up, 0, 5, &inter);
    } else {
        MPI_Comm down = MPI_COMM_NULL, unused = MPI_COMM_NULL;
        if (is_child()) unused = merged(down = spawn(2, MPI_COMM_WORLD, "grandchild"));
        ASSERT_SUCCESS(MPI_Intercomm_create(elders, size_of(elders) - 2, down, 0, 5, &inter));
        if (is_child()) {
            MPI_Comm_free(&unused);
            MPI_Comm_disconnect(&down);
        }
    }
    if (is_grandchild) {
        MPI_Comm_free(&elders);
        MPI_Comm_disconnect(&up);
    }
    MPI_Comm all = merged(inter);
    EXPECT_EQ(sum_over(all, is_grandchild ? 100 : is_child() ? 10 : 0), 220);
    pass_round_the_ring(all);
    if (!is_grandchild) {
        // These have met twice, and are the same processes both times.
        int comparison = MPI_UNEQUAL;
        MPI_Group early = MPI_GROUP_NULL, late = MPI_GROUP_NULL;
        MPI_Comm_group(elders, &early);
        MPI_Comm_group(inter, &late);
        MPI_Group_compare(early, late, &comparison);
        EXPECT_EQ(comparison, MPI_IDENT);
        MPI_Comm again = MPI_COMM_NULL;
        ASSERT_SUCCESS(MPI_Comm_create_group(all, early, 0, &again));
        pass_round_the_ring(again);
        for (MPI_Group* group : {&early, &late}) MPI_Group_free(group);
        for (MPI_Comm* comm : {&again, &elders, &up}) MPI_Comm_free(comm);
    }
    for (MPI_Comm* comm : {&all, &inter}) MPI_Comm_disconnect(comm);
}

TEST(Spawn, AGroupOfSeparateSpawnsBecomesACommunicatorWhileTheyAreConnected) {
    const bool is_second = own_word() == "second";
    MPI_Comm first = other_side(1), family = merged(first), second = MPI_COMM_NULL, bridge = family;
    if (!is_child()) bridge = merged(second = spawn(1, MPI_COMM_WORLD, "second"));
    MPI_Comm inter = MPI_COMM_NULL, made = MPI_COMM_NULL;
    ASSERT_SUCCESS(MPI_Intercomm_create(is_second ? MPI_COMM_WORLD : family, 0, bridge,
                                        is_second ? 0 : size_of(bridge) - 1, 5, &inter));
    MPI_Comm all = merged(inter);
    MPI_Group one = MPI_GROUP_NULL, other = MPI_GROUP_NULL, both = MPI_GROUP_NULL;
    MPI_Comm_group(is_child() ? all : family, &one);
    MPI_Comm_group(bridge, &other);
    MPI_Group_union(one, other, &both);
    ASSERT_SUCCESS(MPI_Comm_create_from_group(both, "both", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
    EXPECT_EQ(sum_over(made, is_second ? 100 : is_child() ? 10 : 0), 110);
    pass_round_the_ring(made);

    for (MPI_Comm* comm : {&made, &all, &inter, &family, &first}) MPI_Comm_disconnect(comm);
    if (!is_child()) {
        for (MPI_Comm* comm : {&bridge, &second}) MPI_Comm_disconnect(comm);
        EXPECT_ERROR(MPI_Comm_create_from_group(both, "both", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
                     MPI_ERR_GROUP, "connected");
    }
    for (MPI_Group* group : {&one, &other, &both}) MPI_Group_free(group);
}

TEST(Spawn, TwoThreadsAtOnce) {
    const auto talk = [](MPI_Comm inter, int mark) {
        EXPECT_EQ(sum_over(inter, mark), mark);
        MPI_Comm_disconnect(&inter);
    };
    if (is_child()) return talk(parent(), std::stoi(own_word()));
    if (world_rank() != 0) return;
    std::vector<std::jthread> threads;
    MPI_Comm shared = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_SELF, &shared);
    std::latch start(2);
    for (const char* mark : {"11", "22"}) {
        threads.emplace_back([&, mark] {
            start.arrive_and_wait();
            for (int round = 0; round < 2; ++round) talk(spawn(1, shared, mark), std::stoi(mark));
        });
    }
    threads.clear();
    MPI_Comm_free(&shared);
}

// In each round every pair connects from both ends at once, after the last round's connections have closed.
TEST(Spawn, ProcessesThatCallEachOtherAtOnceLoseNothing) {
    for (int round = 0; round < (is_child() ? 1 : 8); ++round) {
        MPI_Comm inter = other_side(4);
        const std::vector<int> sent(remote_size(inter), 7 + world_rank());
        std::vector<int> received(sent.size());
        ASSERT_SUCCESS(MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, inter));
        for (int rank = 0; rank < std::ssize(received); ++rank) EXPECT_EQ(received[rank], 7 + rank);
        ASSERT_SUCCESS(MPI_Comm_disconnect(&inter));
    }
}

TEST(Disconnect, GivesBackDescriptorsAndMemory) {
    const auto visit = [] {
        MPI_Comm inter = is_child() ? parent() : spawn(1, MPI_COMM_SELF), all = merged(inter);
        pass_round_the_ring(all);
        MPI_Comm_free(&all);
        MPI_Comm_disconnect(&inter);
    };
    if (is_child()) return visit();
    if (world_rank() != 0) return;
    visit();
    const auto [descriptors, mappings] = resources();
    constexpr int visits = 6;
    for (int round = 0; round < visits; ++round) visit();
    // A netmod closes a socket only when it has seen the other end close.
    EXPECT_LT(resources().first, descriptors + visits / 2);
    EXPECT_LT(resources().second, mappings + visits / 2);
}

TEST(Disconnect, AReceiveOutlivesItsFreedCommunicator) {
    MPI_Comm inter = other_side(1);
    std::vector<int> data(100'000, is_child() ? 7 : 0);
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_child()) {
        MPI_Isend(data.data(), 100'000, MPI_INT, 0, 0, inter, &request);
    } else if (world_rank() == 0) {
        MPI_Irecv(data.data(), 100'000, MPI_INT, 0, 0, inter, &request);
    }
    MPI_Comm_free(&inter);
    EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_EQ(data.back(), world_rank() == 0 ? 7 : 0);
}

TEST(Disconnect, CompletesMessagesWhoseRequestsWereFreed) {
    MPI_Comm inter = other_side(1);
    std::vector<int> data(3'000'000, is_child() ? 7 : 0);
    if (world_rank() == 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (is_child()) MPI_Isend(data.data(), 3'000'000, MPI_INT, 0, 0, inter, &request);
        if (!is_child()) MPI_Irecv(data.data(), 3'000'000, MPI_INT, 0, 0, inter, &request);
        MPI_Request_free(&request);
    }
    EXPECT_SUCCESS(MPI_Comm_disconnect(&inter));
    EXPECT_TRUE(data == std::vector<int>(data.size(), world_rank() == 0 ? 7 : 0));
}

TEST(Disconnect, APersistentRequestCannotStartAfterIt) {
    MPI_Comm inter = other_side(1);
    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Send_init(nullptr, 0, MPI_INT, 0, 0, inter, &request);
    MPI_Comm_disconnect(&inter);
    EXPECT_ERROR(MPI_Start(&request), MPI_ERR_COMM, "disconnected");
    EXPECT_SUCCESS(MPI_Request_free(&request));
}

using PortText = std::array<char, MPI_MAX_PORT_NAME>;

PortText open_port() {
    PortText port{};
    EXPECT_SUCCESS(MPI_Open_port(Hints{{"ip_address", "127.0.0.1"}}.info, port.data()));
    return port;
}

TEST(Ports, JobsMeetAgainAndAgainThroughAPublishedName) {
    MPI_Comm first = other_side(2);
    int parents_id = is_child() || world_rank() > 0 ? 0 : getpid();
    const std::string service = "a service = " + std::to_string(parents_id + sum_over(first, parents_id));
    PortText port{};
    if (parents_id != 0) {
        port = open_port();
        ASSERT_SUCCESS(MPI_Publish_name(service.c_str(), MPI_INFO_NULL, port.data()));
        EXPECT_ERROR(MPI_Publish_name(service.c_str(), MPI_INFO_NULL, port.data()), MPI_ERR_SERVICE);
        EXPECT_ERROR(MPI_Unpublish_name(service.c_str(), MPI_INFO_NULL, "another"), MPI_ERR_SERVICE);
    }
    MPI_Barrier(first);
    if (is_child()) {
        ASSERT_SUCCESS(MPI_Lookup_name(service.c_str(), MPI_INFO_NULL, port.data()));
    }
    for (int round = 0; round < 4; ++round) {
        MPI_Comm inter = MPI_COMM_NULL;
        ASSERT_SUCCESS((is_child() ? MPI_Comm_connect : MPI_Comm_accept)(port.data(), MPI_INFO_NULL, 0,
                                                                         MPI_COMM_WORLD, &inter));
        MPI_Comm all = merged(inter);
        pass_round_the_ring(all);
        for (MPI_Comm* comm : {&all, &inter}) MPI_Comm_disconnect(comm);
        if (round != 1) continue;
        EXPECT_EQ(sum_over(first, 1), remote_size(first));
        MPI_Comm_disconnect(&first);
    }
    if (parents_id == 0) return;
    EXPECT_SUCCESS(MPI_Unpublish_name(service.c_str(), MPI_INFO_NULL, port.data()));
    EXPECT_SUCCESS(MPI_Close_port(port.data()));
    EXPECT_ERROR(MPI_Lookup_name(service.c_str(), MPI_INFO_NULL, port.data()), MPI_ERR_NAME);
}

TEST(Ports, StaleDamagedAndUnansweredNamesAreErrors) {
    const Hints hasty{{"timeout", "0.05"}};
    MPI_Comm inter = MPI_COMM_NULL;
    const auto call = [&](const char* name) {
        return MPI_Comm_connect(name, hasty.info, 0, MPI_COMM_WORLD, &inter);
    };
    PortText port = open_port(), damaged = port;
    damaged[50] ^= 1;
    EXPECT_ERROR(call(""), MPI_ERR_PORT, "not a port name");
    EXPECT_ERROR(call(damaged.data()), MPI_ERR_PORT, "damaged");
    EXPECT_ERROR(call(port.data()), MPI_ERR_PORT, "nobody has accepted");
    EXPECT_ERROR(MPI_Comm_accept(port.data(), hasty.info, 0, MPI_COMM_WORLD, &inter), MPI_ERR_PORT, "nobody");
    EXPECT_SUCCESS(MPI_Close_port(port.data()));
    EXPECT_ERROR(call(port.data()), MPI_ERR_PORT, "closed");
    EXPECT_ERROR(MPI_Close_port(port.data()), MPI_ERR_PORT, "closed");
}

TEST(Join, MakesACommunicatorAndLeavesTheSocketClean) {
    if (!is_child() && world_rank() != 0) return;
    MPI_Comm inter = MPI_COMM_NULL;
    EXPECT_ERROR(MPI_Comm_join(-1, &inter), MPI_ERR_ARG, "socket");

    const int own = socket(AF_UNIX, SOCK_STREAM, 0);
    int line = own;
    sockaddr address{.sa_family = AF_UNIX, .sa_data = {}};
    const std::string name = is_child() ? own_word() : std::to_string(getpid());
    name.copy(address.sa_data + 1, name.size());
    if (!is_child()) {
        ASSERT_EQ(bind(own, &address, sizeof address) + listen(own, 1), 0);
    }
    MPI_Comm first = is_child() ? parent() : spawn(1, MPI_COMM_SELF, name.c_str());
    MPI_Comm_disconnect(&first);
    if (is_child()) {
        ASSERT_EQ(connect(own, &address, sizeof address), 0);
    } else {
        line = accept(own, nullptr, nullptr);
        close(own);
    }

    ASSERT_SUCCESS(MPI_Comm_join(line, &inter));
    char letter = is_child() ? 'c' : 'p';
    ASSERT_EQ(write(line, &letter, 1), 1);
    ASSERT_EQ(read(line, &letter, 1), 1);
    EXPECT_EQ(letter, is_child() ? 'p' : 'c');
    EXPECT_EQ(sum_over(inter, is_child() ? 3 : 4), is_child() ? 4 : 3);
    MPI_Comm_disconnect(&inter);
    close(line);
}

}  // namespace
}  // namespace methane::test
