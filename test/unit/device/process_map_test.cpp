#include "device/process_map.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace methane::device {
namespace {

TEST(ProcessMap, AgreesWithItsListBothWays) {
    const std::vector<std::vector<ProcessId>> lists = {{},        {5},          {2, 3, 4},
                                                       {9, 6, 3}, {1, 4, 7, 8}, {7, 0, 3}};
    for (const std::vector<ProcessId>& list : lists) {
        const ProcessMap map(list);
        ASSERT_EQ(map.size(), static_cast<int>(list.size()));
        for (int rank = 0; rank < map.size(); ++rank) EXPECT_EQ(map[rank], list[rank]);
        for (ProcessId process = 0; process < 13; ++process) {
            const auto found = std::find(list.begin(), list.end(), process);
            EXPECT_EQ(map.rank_of(process), found == list.end() ? undefined : found - list.begin());
        }
        for (const std::vector<ProcessId>& other : lists) EXPECT_EQ(map == ProcessMap(other), list == other);
    }
}

}  // namespace
}  // namespace methane::device
