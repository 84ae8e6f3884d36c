#include "shm/chunks.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <set>

namespace methane::shm {
namespace {

struct Side {
    ChunkStock stock;
    ChunkReturns returns{};  // to this side
    std::deque<Chunk> sent;
};

TEST(Chunks, NeverHaveTwoOwnersAndNeverRunOutForGood) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        Side sides[2];
        std::set<Chunk> in_flight;
        for (int burst = 0; burst < 200; ++burst) {
            const unsigned index = random() % 2;
            Side &own = sides[index], &other = sides[1 - index];
            const bool writes = random() % 2 == 0;
            if (writes && !own.stock.is_supplied())
                own.stock.supply({(index + 1) * 8 * chunk_size, nullptr, 8}, own.returns);
            for (unsigned steps = random() % 20; steps > 0; --steps) {
                if (!writes && !other.sent.empty()) {
                    in_flight.erase(other.sent.front());
                    own.stock.keep_or_return(other.sent.front(), other.returns);
                    other.sent.pop_front();
                } else if (const Chunk chunk = writes ? own.stock.take() : 0) {
                    ASSERT_TRUE(in_flight.insert(chunk).second) << "seed " << seed;
                    own.sent.push_back(chunk);
                } else if (writes) {
                    ASSERT_FALSE(in_flight.empty()) << "seed " << seed;
                }
            }
        }
    }
}

}  // namespace
}  // namespace methane::shm
