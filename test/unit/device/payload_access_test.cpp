#include "device/payload_access.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace methane::device {
namespace {

TEST(PayloadWriter, CopiesExactlyAtAnySizeAndAlignment) {
    std::mt19937 random(1);
    PayloadWriter writer;
    for (int payload = 0; payload < 200; ++payload) {
        std::vector<std::byte> data(PayloadWriter::shortest + random() % 5000), room(data.size() + 200);
        std::ranges::generate(data, [&] { return static_cast<std::byte>(random()); });
        const std::size_t offset = random() % 128;
        std::vector<std::byte> expected = room;
        std::ranges::copy(data, &expected[offset]);
        if (payload % 4 == 0) {
            writer.write(&room[offset], data);
        } else {  // which one core would never choose
            writer.write_for_distant_reader(&room[offset], data);
        }
        ASSERT_TRUE(room == expected) << payload;
    }
}

}  // namespace
}  // namespace methane::device
