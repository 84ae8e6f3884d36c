// Making windows, what hangs on them, and bad arguments.
#include "windows.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <fstream>

namespace methane::test {
namespace {

using testing::ElementsAre;

template <typename Value>
Value attribute(MPI_Win window, int key) {
    Value* value = nullptr;
    int found = 0;
    EXPECT_SUCCESS(MPI_Win_get_attr(window, key, &value, &found));
    return found ? *value : Value{-1};
}

std::string hint(MPI_Win window, const char* key) {
    MPI_Info info;
    MPI_Win_get_info(window, &info);
    char value[64] = "absent";
    int length = sizeof value, found = 0;
    MPI_Info_get_string(info, key, &length, value, &found);
    MPI_Info_free(&info);
    return value;
}

struct Part {
    MPI_Aint size;
    int unit;
    char* base;
};

Part part_of(MPI_Win window, int rank) {
    Part part{};
    EXPECT_SUCCESS(MPI_Win_shared_query(window, rank, &part.size, &part.unit, &part.base));
    return part;
}

class SharedWindows : public testing::Test {
protected:
    SharedWindows() { MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node); }
    ~SharedWindows() override { MPI_Comm_free(&node); }

    MPI_Comm node = MPI_COMM_NULL;
    MPI_Win window = MPI_WIN_NULL;
    char* base = nullptr;
};

TEST_F(SharedWindows, PartsFollowEachOtherAndSeeEachOthersStores) {
    const int rank = rank_in(node), size = size_of(node);
    ASSERT_SUCCESS(MPI_Win_allocate_shared(rank, rank + 1, MPI_INFO_NULL, node, &base, &window));
    EXPECT_EQ(attribute<int>(window, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_SHARED);
    std::fill_n(base, rank, 'a' + rank);
    MPI_Win_fence(0, window);
    std::string expected;
    for (int other = 0; other < size; ++other) {
        const Part part = part_of(window, other);
        EXPECT_EQ(part.size, other);
        EXPECT_EQ(part.base == nullptr, other == 0);
        EXPECT_EQ(part.unit, other + 1);
        expected.append(other, static_cast<char>('a' + other));
    }
    const Part first = part_of(window, MPI_PROC_NULL);
    EXPECT_EQ(first.size, size > 1 ? 1 : 0);
    EXPECT_EQ(std::string_view(first.base, expected.size()), expected);
    EXPECT_SUCCESS(MPI_Win_free(&window));
}

TEST(CreatedWindows, AQueryForNoRankIsOneForTheLowestRankWithMemory) {
    std::vector<char> memory(10 + world_rank());
    MPI_Win window = MPI_WIN_NULL;
    ASSERT_SUCCESS(
        MPI_Win_create(memory.data(), 10 + world_rank(), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window));
    const Part first = part_of(window, MPI_PROC_NULL);
    EXPECT_EQ(first.size, world_rank() == 0 ? 10 : 0);
    EXPECT_EQ(first.base, world_rank() == 0 ? memory.data() : nullptr);
    EXPECT_SUCCESS(MPI_Win_free(&window));
}

// The line of /proc/self/maps that holds an address.
std::string mapping_of(const void* address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        void *start = nullptr, *end = nullptr;
        if (std::sscanf(line.c_str(), "%p-%p", &start, &end) == 2 && start <= address && address < end)
            return line;
    }
    return "";
}

// Where /dev/shm may take most of the machine's memory, no window can be larger, but none lies in it.
TEST_F(SharedWindows, MayBeLargerThanDevShm) {
    struct statvfs folder {};
    statvfs("/dev/shm", &folder);
    const MPI_Aint bytes = std::min<MPI_Aint>(folder.f_blocks * folder.f_frsize + (1 << 20),
                                              sysconf(_SC_PHYS_PAGES) / 4 * 3 * getpagesize());
    ASSERT_SUCCESS(
        MPI_Win_allocate_shared(rank_in(node) == 0 ? bytes : 0, 1, MPI_INFO_NULL, node, &base, &window));
    char* last = part_of(window, 0).base + bytes - 1;
    if (rank_in(node) == size_of(node) - 1) *last = 'z';
    MPI_Win_fence(0, window);
    EXPECT_EQ(*last, 'z');
    EXPECT_THAT(mapping_of(last), testing::HasSubstr("/memfd:"));
    EXPECT_SUCCESS(MPI_Win_free(&window));
}

TEST_F(SharedWindows, NeedRanksThatShareMemory) {
    if (size_of(node) == world_size()) GTEST_SKIP();
    EXPECT_ERROR(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window),
                 MPI_ERR_RMA_SHARED, "MPI_COMM_TYPE_SHARED");
}

TEST(Windows, ManyOfManySizesKeepTheirOwnMemory) {
    std::vector<std::unique_ptr<Array<int>>> windows(12);
    for (int round = 0; round < 60; ++round) {
        const int slot = round * 5 % 12;
        if (windows[slot]) {
            EXPECT_EQ(windows[slot]->data()[0], (round - 12) * 10 + world_rank());
        }
        windows[slot].reset();
        windows[slot] =
            std::make_unique<Array<int>>(Flavor::allocated, 1 << round % 17, round * 10 + world_rank());
    }
    for (auto& window : windows) window.reset();
}

TEST(Windows, AreAlignedAsAsked) {
    const Array<int> window(Flavor::allocated, 1, world_rank(),
                            Hints{{"mpi_minimum_memory_alignment", "1048576"}});
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(window.data()) % 1048576, 0U);
    int value = -1;
    MPI_Win_fence(0, window);
    MPI_Get(&value, 1, MPI_INT, right_rank(), 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    EXPECT_EQ(value, right_rank());
}

TEST(Windows, SharedOnesAreAlignedAsAskedInEveryProcess) {
    constexpr std::uintptr_t alignment = 1 << 22;
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int rank = 0, size = 0;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    for (const bool has_gaps : {false, true}) {
        const Hints hints{{"mpi_minimum_memory_alignment", "4194304"},
                          {"alloc_shared_noncontig", has_gaps ? "true" : "false"}};
        int* own = nullptr;
        MPI_Win window;
        ASSERT_SUCCESS(MPI_Win_allocate_shared(sizeof(int), 1, hints, node, &own, &window));
        *own = rank;
        MPI_Win_fence(0, window);
        for (int other = 0; other < size; ++other) {
            MPI_Aint bytes = 0;
            int unit = 0, *part = nullptr;
            MPI_Win_shared_query(window, other, &bytes, &unit, &part);
            EXPECT_EQ(reinterpret_cast<std::uintptr_t>(part) % alignment, has_gaps ? 0 : other * sizeof(int));
            EXPECT_EQ(*part, other);
        }
        MPI_Win_free(&window);
    }
    MPI_Comm_free(&node);
}

TEST(Windows, OneRanksImpossibleSizeFailsOnAll) {
    void* base = nullptr;
    MPI_Win window;
    const MPI_Aint size = world_rank() == world_size() - 1 ? INT64_MAX : 8;
    EXPECT_ERROR(MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window), MPI_ERR_NO_MEM);
}

TEST(Windows, DescribeThemselves) {
    const Array<double> window(Flavor::created, 3, 0,
                               Hints{{"accumulate_ordering", "rar,waw"}, {"color", "red"}});
    EXPECT_EQ(attribute<MPI_Aint>(window, MPI_WIN_SIZE), 24);
    EXPECT_EQ(attribute<int>(window, MPI_WIN_DISP_UNIT), 8);
    EXPECT_EQ(attribute<int>(window, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_CREATE);
    EXPECT_EQ(attribute<int>(window, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    *window.data() = 2.5;
    EXPECT_EQ(attribute<double>(window, MPI_WIN_BASE), 2.5);

    MPI_Win_set_info(window, Hints{{"no_locks", "true"}, {"accumulate_ops", "nonsense"}});
    EXPECT_EQ(hint(window, "no_locks"), "true");
    EXPECT_EQ(hint(window, "accumulate_ordering"), "rar,waw");
    EXPECT_EQ(hint(window, "accumulate_ops"), "same_op_no_op");
    EXPECT_EQ(hint(window, "color"), "absent");

    char name[MPI_MAX_OBJECT_NAME];
    int length = -1;
    MPI_Win_set_name(window, "halo ");
    MPI_Win_get_name(window, name, &length);
    EXPECT_EQ(std::string(name, length), "halo");

    MPI_Group group;
    int rank = -1;
    MPI_Win_get_group(window, &group);
    MPI_Group_rank(group, &rank);
    EXPECT_EQ(rank, world_rank());
    MPI_Group_free(&group);
}

TEST(Windows, DeleteTheirAttributesWhenFreed) {
    std::vector<int> deleted;
    const auto note = [](MPI_Win, int, void* value, void* list) {
        static_cast<std::vector<int>*>(list)->push_back(*static_cast<int*>(value));
        return MPI_SUCCESS;
    };
    int key = 0, first = 1, second = 2;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note, &key, &deleted);
    {
        const Array<int> window(Flavor::allocated, 1);
        MPI_Win_set_attr(window, key, &first);
        MPI_Win_delete_attr(window, key);
        EXPECT_EQ(attribute<int>(window, key), -1);
        MPI_Win_set_attr(window, key, &second);
        EXPECT_EQ(attribute<int>(window, key), 2);
        EXPECT_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &first), MPI_ERR_KEYVAL);
        MPI_Win_free_keyval(&key);
    }
    EXPECT_THAT(deleted, ElementsAre(1, 2));
}

std::vector<std::pair<MPI_Win, int>> calls;
void note_call(MPI_Win* window, int* code, ...) { calls.emplace_back(*window, error_class_of(*code)); }

TEST(Windows, CallTheirOwnErrorHandler) {
    MPI_Errhandler handler;
    MPI_Win_create_errhandler(note_call, &handler);
    const Array<int> array(Flavor::allocated, 1);
    const MPI_Win window = array;
    MPI_Win_set_errhandler(window, handler);
    EXPECT_ERROR(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_ERR_ARG);
    MPI_Errhandler_free(&handler);
    MPI_Win_unlock_all(window);
    EXPECT_SUCCESS(MPI_Win_call_errhandler(window, MPI_ERR_OTHER));
    EXPECT_THAT(calls, ElementsAre(std::pair(window, MPI_ERR_RMA_SYNC), std::pair(window, MPI_ERR_OTHER)));
}

TEST(Windows, AttachAndDetachMemory) {
    const Array<int> window(Flavor::dynamic, 1);
    const int me = world_rank(), values[4] = {1, 2, 3, 4};
    int memory[4] = {};
    MPI_Aint start = 0;
    MPI_Get_address(memory, &start);
    EXPECT_SUCCESS(MPI_Win_attach(window, memory, 8));
    EXPECT_ERROR(MPI_Win_attach(window, memory + 1, 8), MPI_ERR_RMA_ATTACH, "overlap");
    EXPECT_SUCCESS(MPI_Win_attach(window, memory + 2, 8));
    MPI_Win_lock_all(0, window);
    MPI_Put(values, 4, MPI_INT, me, start, 4, MPI_INT, window);
    EXPECT_SUCCESS(MPI_Win_flush(me, window));
    EXPECT_SUCCESS(MPI_Win_detach(window, memory + 2));
    EXPECT_ERROR(MPI_Win_detach(window, memory + 2), MPI_ERR_BASE);
    MPI_Put(values + 1, 3, MPI_INT, me, start, 3, MPI_INT, window);
    EXPECT_ERROR(MPI_Win_unlock_all(window), MPI_ERR_RMA_RANGE, "not attached");
    EXPECT_THAT(memory, ElementsAre(1, 2, 3, 4));
}

TEST(Windows, ARefusedOperationWritesNothingAndSpoilsNoOther) {
    constexpr int length = 20'000;
    const Array<int> window(Flavor::dynamic, length);
    const int me = world_rank();
    const std::vector<int> ones(length, 1);
    int results[2] = {};
    MPI_Win_lock_all(0, window);
    MPI_Put(ones.data(), 1, MPI_INT, me, window.at(me, length), 1, MPI_INT, window);
    EXPECT_SUCCESS(
        MPI_Accumulate(ones.data(), length, MPI_INT, me, window.at(me), length, MPI_INT, MPI_SUM, window));
    EXPECT_ERROR(MPI_Get_accumulate(ones.data(), 1, MPI_INT, results, 2, MPI_INT, me,
                                    window.at(me, length - 1), 2, MPI_INT, MPI_SUM, window),
                 MPI_ERR_RMA_RANGE);
    EXPECT_ERROR(MPI_Win_unlock_all(window), MPI_ERR_RMA_RANGE, "not attached");
    EXPECT_TRUE(std::equal(ones.begin(), ones.end(), window.data()));
}

TEST(Windows, AFenceEndsARanksOperationsOnItselfBeforeTheNextEpoch) {
    constexpr int length = 1000;
    const Array<int> window(Flavor::dynamic, length + 1);
    const int me = world_rank(), right = right_rank();
    MPI_Win_fence(0, window);
    for (int round = 1; round <= 100; ++round) {
        MPI_Put(&round, 1, MPI_INT, right, window.at(right, length), 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        for (int index = 0; index < length; ++index)
            MPI_Put(&round, 1, MPI_INT, me, window.at(me, index), 1, MPI_INT, window);
        MPI_Put(&round, 1, MPI_INT, right, window.at(right, length), 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        int seen = 0;
        MPI_Get(&seen, 1, MPI_INT, right, window.at(right, length - 1), 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        EXPECT_EQ(seen, round);
    }
}

TEST(Windows, RefuseBadArguments) {
    int values[2] = {};
    MPI_Win unmade;
    EXPECT_ERROR(MPI_Win_create(values, -1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &unmade), MPI_ERR_SIZE);
    EXPECT_ERROR(MPI_Win_create(values, 8, 0, MPI_INFO_NULL, MPI_COMM_WORLD, &unmade), MPI_ERR_DISP);
    EXPECT_ERROR(MPI_Win_create(nullptr, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &unmade), MPI_ERR_BASE);
    EXPECT_ERROR(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);

    const Array<int> window(Flavor::allocated, 2);
    EXPECT_ERROR(MPI_Win_attach(window, values, 8), MPI_ERR_RMA_FLAVOR);
    EXPECT_ERROR(MPI_Win_lock(0, 0, 0, window), MPI_ERR_LOCKTYPE);
    EXPECT_ERROR(MPI_Win_lock_all(MPI_MODE_NOPUT, window), MPI_ERR_ASSERT);
    EXPECT_ERROR(MPI_Win_fence(1 << 30, window), MPI_ERR_ASSERT);
    MPI_Win_lock_all(0, window);
    EXPECT_SUCCESS(MPI_Put(values, 1, MPI_INT, MPI_PROC_NULL, 99, 1, MPI_INT, window));
    EXPECT_ERROR(MPI_Put(values, 1, MPI_INT, world_size(), 0, 1, MPI_INT, window), MPI_ERR_RANK);
    EXPECT_ERROR(MPI_Put(values, 1, MPI_INT, 0, 0, -1, MPI_INT, window), MPI_ERR_COUNT);
    EXPECT_ERROR(MPI_Put(values, 2, MPI_INT, 0, 0, 1, MPI_INT, window), MPI_ERR_TRUNCATE,
                 "origin has 8 bytes");
    EXPECT_ERROR(MPI_Get(values, 1, MPI_INT, 0, 0, 2, MPI_INT, window), MPI_ERR_TRUNCATE,
                 "target has 8 bytes");
    EXPECT_ERROR(MPI_Accumulate(values, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, window), MPI_ERR_OP);
    EXPECT_ERROR(MPI_Accumulate(values, 1, MPI_FLOAT, 0, 0, 1, MPI_FLOAT, MPI_BOR, window), MPI_ERR_OP);
    EXPECT_SUCCESS(MPI_Get_accumulate(values, 0, MPI_BYTE, values + 1, 0, MPI_BYTE, right_rank(), 0, 0,
                                      MPI_BYTE, MPI_SUM, window));
    EXPECT_ERROR(MPI_Accumulate(values, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, MPI_SUM, window), MPI_ERR_TYPE);
    EXPECT_ERROR(MPI_Compare_and_swap(values, values, values + 1, MPI_FLOAT, 0, 0, window), MPI_ERR_TYPE);
    MPI_Win_unlock_all(window);
}

}  // namespace
}  // namespace methane::test
