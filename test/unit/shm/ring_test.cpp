#include "shm/ring.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <set>

#include "shm/inbox.hpp"

namespace methane::shm {
namespace {

using Header = std::array<std::uint64_t, 2>;

struct Written {
    std::uint8_t kind;
    Header header;
    std::vector<std::byte> payload;
};

// A process that writes to itself.
class Rings : public testing::Test {
protected:
    static bool write(RingWriter& writer, const Written& record) {
        std::byte* room = writer.claim(record.payload.size());
        if (!room) return false;
        std::copy(record.payload.begin(), record.payload.end(), room);
        writer.publish(record.kind, record.header, record.payload.size());
        return true;
    }

    // Takes one record from each ring that has one.
    std::vector<Written> read() {
        std::vector<Written> records;
        inbox.poll([&](Inbox::Source& source) {
            sources.insert(&source);
            const Record record = source.ring.take(unsupplied);
            Header header;
            std::memcpy(&header, record.header, sizeof header);
            records.push_back({record.kind, header, {record.data, record.data + record.size}});
            if (record.chunk != 0) source.ring.recycle(record, unsupplied);
            source.ring.release();
        });
        return records;
    }

    std::ptrdiff_t watched_rings() const {
        return std::count_if(sources.begin(), sources.end(), [](auto* source) { return source->is_watched; });
    }

    std::set<const Inbox::Source*> sources;
    Machine machine{Segment::create_file(), 1, 0, {1, {0}, std::nullopt}};
    Inbox inbox{machine, 0};
    ChunkStock unsupplied;
};

TEST_F(Rings, DeliverRandomRecordsInOrderThroughManyLaps) {
    std::mt19937 random(1);
    RingWriter writer;
    writer.open(machine, 0, 0, 0);
    std::deque<Written> model;
    int times_full = 0;
    for (int step = 0; step < 40000; ++step) {
        while (step == 0 && machine.grant_chunks(Machine::chunk_grants / 2)) continue;
        if (step == 20000) {
            ASSERT_FALSE(writer.chunks.is_supplied()) << "the last grants are for long payloads";
        }
        if (random() % 10 < (step / 4000 % 2 == 0 ? 8U : 2U)) {
            const std::size_t limit =
                std::min(writer.largest_payload(), std::size_t{1} << random() % (step < 20000 ? 12 : 17));
            Written record{static_cast<std::uint8_t>(random()), {random(), random()}, {}};
            record.payload.assign(random() % (limit + 1), static_cast<std::byte>(step));
            if (write(writer, record)) {
                model.push_back(record);
            } else {
                ASSERT_FALSE(model.empty()) << "an empty ring must have room";
                ++times_full;
            }
            continue;
        }
        const std::vector<Written> got = read();
        ASSERT_EQ(got.size(), model.empty() ? 0U : 1U);
        if (got.empty()) continue;
        ASSERT_EQ(got[0].kind, model.front().kind);
        ASSERT_EQ(got[0].header, model.front().header);
        ASSERT_TRUE(got[0].payload == model.front().payload) << "step " << step;
        model.pop_front();
    }
    EXPECT_GT(times_full, 0);
    EXPECT_TRUE(writer.chunks.is_supplied());
}

TEST_F(Rings, AChunkThatIsReadInPartsIsFilledAgainOnlyAfterTheLast) {
    std::mt19937 random(2);
    RingWriter writer;
    writer.open(machine, 0, 0, 0);
    std::deque<std::vector<std::byte>> model;
    int times_out_of_cells = 0;
    for (int step = 0; step < 20000; ++step) {
        std::size_t rest = 4096 + random() % (chunk_capacity - 4096);
        std::byte* room = writer.claim(rest);
        const std::size_t longest_part = step < 10000 ? 16384 : 256;
        for (Share share = Share::whole; room && rest > 0;) {
            const std::size_t part = 64 + random() % longest_part;
            const bool divides = rest >= part + 64 && writer.can_divide_claim();
            times_out_of_cells += rest >= part + 64 && !divides && share == Share::part ? 1 : 0;
            share = divides ? Share::part : share == Share::whole ? share : Share::last_part;
            model.emplace_back(divides ? part : rest, static_cast<std::byte>(random()));
            room = std::copy(model.back().begin(), model.back().end(), room);
            writer.publish(1, Header{}, model.back().size(), 0, share);
            rest -= model.back().size();
        }
        for (auto reads = random() % 6; reads > 0 && !model.empty(); --reads, model.pop_front())
            ASSERT_TRUE(read().at(0).payload == model.front()) << "step " << step;
    }
    EXPECT_GT(times_out_of_cells, 0);
}

TEST_F(Rings, IdleOnesAreDroppedFromPollingAndComeBack) {
    std::vector<RingWriter> writers(20);
    for (RingWriter& writer : writers) {
        writer.open(machine, 0, 0, 0);
        write(writer, {1, {}, {}});
    }
    EXPECT_EQ(read().size(), 20U);
    EXPECT_EQ(watched_rings(), 20);

    for (int poll = 0; poll < 10000; ++poll) read();
    EXPECT_EQ(watched_rings(), 0);

    write(writers[7], {2, {}, {}});
    const std::vector<Written> got = read();
    ASSERT_EQ(got.size(), 1U);
    EXPECT_EQ(got[0].kind, 2);
    EXPECT_EQ(watched_rings(), 1);
}

}  // namespace
}  // namespace methane::shm
