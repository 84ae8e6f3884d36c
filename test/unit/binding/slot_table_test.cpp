#include "binding/c/slot_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <thread>
#include <vector>

namespace methane::c {
namespace {

using Table = SlotTable<int, 11, 3>;

// A table's slots are never freed, so each stays reachable from here.
Table& new_table() {
    static auto* const tables = new std::vector<Table*>;
    return *tables->emplace_back(new Table(0b101, "things"));
}

std::uint32_t add(Table& table, int value) {
    const auto [handle, slot] = table.reserve();
    slot.value = value;
    slot.open(handle);
    return handle;
}

void remove(Table& table, std::uint32_t handle) {
    table.slot(handle).close(handle);
    table.recycle(handle, table.slot(handle));
}

TEST(SlotTable, FindsExactlyTheOpenHandles) {
    Table& table = new_table();
    std::map<std::uint32_t, int> model;
    std::mt19937 random(1);
    for (int step = 0; step < 4000; ++step) {
        if (model.empty() || random() % 3 != 0) {
            ASSERT_TRUE(model.emplace(add(table, step), step).second);
        } else {
            const auto victim = std::next(model.begin(), random() % model.size());
            remove(table, victim->first);
            model.erase(victim);
        }
    }
    std::map<std::uint32_t, int> found;
    for (std::uint32_t low = 0; low < 1 << 17; ++low) {
        for (const std::uint32_t handle : {low, ~low}) {
            if (const int* value = table.find(handle)) found[handle] = *value;
        }
    }
    EXPECT_EQ(found, model);
}

TEST(SlotTable, AReusedSlotGoesThroughEveryGeneration) {
    Table& table = new_table();
    std::set<std::uint32_t> handles;
    for (int round = 0; round < 20; ++round) {
        const std::uint32_t handle = add(table, round);
        EXPECT_TRUE(table.has_prefix(handle));
        handles.insert(handle);
        remove(table, handle);
    }
    EXPECT_EQ(handles.size(), 8);
}

TEST(SlotTable, RefusesMoreThanItsCapacityUntilOneIsFreed) {
    Table& table = new_table();
    std::uint32_t last = 0;
    for (std::uint32_t count = 0; count < Table::capacity; ++count) last = add(table, 0);
    try {
        add(table, 0);
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_STREQ(error.what(), "2048 things exist, which is the limit; free some first");
    }
    remove(table, last);
    EXPECT_EQ(*table.find(add(table, 7)), 7);
}

TEST(SlotTable, ThreadsNeverShareASlot) {
    Table& table = new_table();
    concurrent_access = true;
    const auto churn = [&](int owner) {
        for (int round = 0; round < 100; ++round) {
            std::vector<std::uint32_t> handles(400);
            for (std::uint32_t& handle : handles) handle = add(table, owner);
            for (const std::uint32_t handle : handles) {
                ASSERT_EQ(*table.find(handle), owner);
                remove(table, handle);
            }
        }
    };
    std::vector<std::jthread> threads;
    for (const int owner : {0, 1, 2, 3}) threads.emplace_back(churn, owner);
    threads.clear();
    concurrent_access = false;
}

}  // namespace
}  // namespace methane::c
