#include "datatype/pack.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "model.hpp"

namespace methane::test {
namespace {

using Bytes = std::vector<std::byte>;

// Memory that ends at a page which may not be touched, so that even a read past the end faults.
class FencedMemory {
public:
    std::byte* holding(const Bytes& bytes) const {
        std::byte* start = fence_ - bytes.size();
        std::copy(bytes.begin(), bytes.end(), start);
        return start;
    }

    static constexpr Count capacity = mebibyte;

private:
    static std::byte* map_fence() {
        const long page = sysconf(_SC_PAGESIZE);
        void* start = mmap(nullptr, capacity + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(start, capacity, PROT_READ | PROT_WRITE);
        return displaced(start, capacity);
    }

    std::byte* fence_ = map_fence();
};

template <typename Move>
void in_random_pieces(Dice& dice, Count size, const Move& move) {
    const Count longest = dice.one_in(3) ? size : Count{1} << dice.between(2, 12);
    for (Count end = size; end > 0;) {  // backwards, so that a piece that spills over spoils a finished one
        const Count length = std::min(end, dice.between((longest + 1) / 2, longest));
        end -= length;
        move(end, length);
    }
}

bool has_repeats(std::vector<Count> values) {
    std::sort(values.begin(), values.end());
    return std::adjacent_find(values.begin(), values.end()) != values.end();
}

void check_runs(Dice& dice, const Datatype& type, const std::vector<Count>& places) {
    const Count first = dice.between(0, std::ssize(places)), last = dice.between(first, std::ssize(places));
    std::vector<Count> visited;
    for_each_run(type, first, last - first, [&](Count displacement, Count size) {
        EXPECT_TRUE(visited.empty() || visited.back() + 1 != displacement) << "two runs touch";
        for (Count i = 0; i < size; ++i) visited.push_back(displacement + i);
    });
    EXPECT_TRUE(std::equal(visited.begin(), visited.end(), places.begin() + first, places.begin() + last));
}

void check_packing(Dice& dice, const Model& model, Count count) {
    static const FencedMemory user_memory, packed_memory;
    const Footprint span = footprint(count, *model.type);
    if (std::max(span.size, count * model.type->size()) > FencedMemory::capacity / 16) return;
    const std::vector<Count> places = model.byte_displacements(count);
    const Count size = std::ssize(places);

    Bytes memory = dice.bytes(span.size), packed = dice.bytes(size);
    std::byte* start = user_memory.holding(memory);
    std::byte* stream = packed_memory.holding(packed);
    const Buffer buffer{displaced(start, -span.start), count, model.type.get()};
    const auto is_gap = [](Count place, Count next) { return next != place + 1; };
    if (buffer.is_contiguous()) {
        ASSERT_EQ(std::adjacent_find(places.begin(), places.end(), is_gap), places.end());
    }
    check_runs(dice, *model.type, places);

    in_random_pieces(dice, size,
                     [&](Count at, Count length) { pack(buffer, at, std::span(stream + at, length)); });
    for (Count i = 0; i < size; ++i) packed[i] = memory.at(places[i] - span.start);
    ASSERT_TRUE(std::equal(packed.begin(), packed.end(), stream));

    if (has_repeats(places)) return;  // such a type cannot be received into
    packed = dice.bytes(size);
    packed_memory.holding(packed);
    in_random_pieces(dice, size,
                     [&](Count at, Count length) { unpack(buffer, at, std::span(stream + at, length)); });
    for (Count i = 0; i < size; ++i) memory.at(places[i] - span.start) = packed[i];
    ASSERT_TRUE(std::equal(memory.begin(), memory.end(), start));
}

TEST(Pack, RandomNestedTypesMatchTheModel) {
    on_each_instruction_set([] {
        for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
            SCOPED_TRACE(seed);
            Dice dice(seed);
            const Model model = random_model(dice, static_cast<int>(dice.between(0, 4)));
            check_packing(dice, model, dice.between(0, dice.one_in(4) ? 80 : 3));
        }
    });
}

TEST(Pack, EveryRunSizeIsCopiedExactly) {
    std::vector<Count> sizes(140);
    std::iota(sizes.begin(), sizes.end(), 1);
    sizes.insert(sizes.end(), {255, 256, 784, 2047, 2048});
    const Model byte = basic_model(TypeId::byte);
    on_each_instruction_set([&] {
        Dice dice(1);
        for (const Count size : sizes) {
            SCOPED_TRACE(size);
            const Count count = size < 32 ? 70 : 20,
                        stride = size + (size % 4 == 0 ? 4 : 1) * dice.between(1, 2);
            std::vector<Count> starts, lengths;
            Model strided{make_vector(count, size, stride, *byte.type)}, indexed, ragged;
            for (Count i = 0; i < count; ++i) {
                starts.push_back(i * (stride + 3) + dice.between(0, 3));
                lengths.push_back(size - i % 2);
                strided.append(byte, i * stride, size);
                indexed.append(byte, starts.back(), size);
                ragged.append(byte, starts.back(), lengths.back());
            }
            indexed.type = make_indexed_block(size, starts, *byte.type);
            ragged.type = make_indexed(lengths, starts, *byte.type);
            for (const Model* model : {&strided, &indexed, &ragged}) check_packing(dice, *model, 1);
        }
    });
}

TEST(Pack, CopiesBetweenTwoScatteredLayouts) {
    constexpr Count count = 6000;
    std::vector<int> from(2 * count), to(4 * count / 3, -1), expected = to;
    std::iota(from.begin(), from.end(), 0);
    for (int i = 0; i < count; ++i) expected[i / 3 * 4 + i % 3] = 2 * i;
    const Datatype& integer = predefined_type(TypeId::int_);
    const Ref<Datatype> evens = make_resized(integer, 0, 8), triples = make_vector(count / 3, 3, 4, integer);
    copy({from.data(), count, evens.get()}, {to.data(), 1, triples.get()});
    EXPECT_EQ(to, expected);
}

TEST(Pack, DisplacementsMayBeAbsolute) {
    static int first = 7;
    int second = 9;
    const std::array<Count, 2> addresses = {reinterpret_cast<Count>(&first),
                                            reinterpret_cast<Count>(&second)};
    const Ref<Datatype> type = make_hindexed_block(1, addresses, predefined_type(TypeId::int_));
    std::array<int, 2> packed{};
    copy({nullptr, 1, type.get()}, bytes_at(packed.data(), sizeof packed));
    EXPECT_EQ(packed, (std::array{7, 9}));
}

}  // namespace
}  // namespace methane::test
