#include <gmock/gmock.h>

#include "base/error.hpp"
#include "datatype/derived.hpp"
#include "datatype/pack.hpp"
#include "model.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Datatype& real = predefined_type(TypeId::double_);

void check_bounds(const Model& model) {
    Count size = 0, first = 0, end = 0;
    for (const Entry& entry : model.entries) {
        first = size == 0 ? entry.displacement : std::min(first, entry.displacement);
        end = std::max(size == 0 ? first : end, entry.displacement + entry.size);
        size += entry.size;
    }
    EXPECT_EQ(model.type->size(), size);
    EXPECT_EQ(model.type->lower_bound(), model.lower_bound());
    EXPECT_EQ(model.type->upper_bound(), model.upper_bound());
    EXPECT_EQ(model.type->true_lower_bound(), first);
    EXPECT_EQ(model.type->true_upper_bound(), end);
}

void check_element_counts(Dice& dice, const Model& model) {
    const Count per_element = std::ssize(model.entries), elements = dice.between(0, 3 * per_element);
    Count bytes = 0;
    for (Count i = 0; i < elements; ++i) bytes += model.entries[i % per_element].size;
    EXPECT_EQ(bytes_in(elements, *model.type), bytes);
    EXPECT_EQ(elements_in(bytes, *model.type), elements);
    const bool next_is_one_byte = per_element > 0 && model.entries[elements % per_element].size == 1;
    EXPECT_EQ(elements_in(bytes + 1, *model.type).value_or(-1), next_is_one_byte ? elements + 1 : -1);
}

TEST(Constructors, RandomNestedTypesMatchTheModel) {
    for (unsigned seed = 0; seed < 5000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const Model model = random_model(dice, static_cast<int>(dice.between(0, 4)));
        check_bounds(model);
        check_element_counts(dice, model);
    }
}

TEST(Constructors, LegacyMarkersSetTheBounds) {
    const std::array<Count, 3> lengths = {1, 1, 1}, starts = {-3, 0, 6};
    const std::array<const Datatype*, 3> types = {
        &predefined_type(TypeId::lb), &predefined_type(TypeId::int_), &predefined_type(TypeId::ub)};
    const Ref<Datatype> twice = make_contiguous(2, *make_struct(lengths, starts, types));
    EXPECT_EQ(twice->lower_bound(), -3);
    EXPECT_EQ(twice->upper_bound(), 15);
    EXPECT_EQ(twice->true_extent(), 13);
}

TEST(Constructors, TouchingBlocksBecomeOneRun) {
    const std::array<Count, 3> lengths = {2, 0, 3}, starts = {1, 40, 3};
    EXPECT_TRUE(make_indexed(lengths, starts, real)->is_contiguous(1000));
    EXPECT_TRUE(make_vector(9, 4, 4, real)->is_contiguous(1000));
    EXPECT_FALSE(make_vector(9, 1, -1, real)->is_contiguous(1));
    EXPECT_TRUE(make_resized(real, 0, 16)->is_contiguous(1));
    EXPECT_FALSE(make_resized(real, 0, 16)->is_contiguous(2));
}

TEST(Constructors, AMillionEvenlySpacedBlocksBecomeOneStride) {
    std::vector<Count> starts(1'000'000);
    for (Count i = 0; i < std::ssize(starts); ++i) starts[i] = 3 * i;
    const Ref<Datatype> type = make_indexed_block(2, starts, real);
    const Loop& loop = *layout_of(*type, 1).loop;
    EXPECT_EQ(loop.kind, Loop::Kind::strided);
    EXPECT_EQ(loop.stride, 24);
}

// Written out, this type would have 2^50 runs.
TEST(Constructors, RepeatedMembersAreShared) {
    Ref<Datatype> type = &predefined_type(TypeId::char_);
    for (int level = 0; level < 50; ++level) {
        const std::array<Count, 2> lengths = {1, 1}, starts = {0, type->extent() + 1};
        const std::array<const Datatype*, 2> types = {type.get(), type.get()};
        type = make_struct(lengths, starts, types);
    }
    Count last = 0;
    for_each_run(*type, type->size() - 1, 1, [&](Count displacement, Count) { last = displacement; });
    EXPECT_EQ(type->size(), Count{1} << 50);
    EXPECT_EQ(last, (Count{1} << 51) - 2);
}

TEST(Constructors, NestingHasALimit) {
    Ref<Datatype> type = make_duplicate(real);
    for (int depth = 1; depth < deepest_type_nesting; ++depth) type = make_duplicate(*type);
    EXPECT_THAT([&] { make_duplicate(*type); }, ThrowsMessage<Error>(HasSubstr("1000 deep")));
}

TEST(Constructors, OverflowIsRefused) {
    const Ref<Datatype> huge = make_contiguous(Count{1} << 58, real);
    const std::array<Count, 2> far_apart = {INT64_MIN, INT64_MAX - 8};
    const auto overflows = ThrowsMessage<Error>(HasSubstr("overflows"));
    EXPECT_THAT([&] { make_contiguous(4, *huge); }, overflows);
    EXPECT_THAT([&] { make_hvector(4, 1, 0, *huge); }, overflows);
    EXPECT_THAT([&] { make_vector(2, 1, INT64_MAX / 4, real); }, overflows);
    EXPECT_THAT([&] { make_hindexed_block(1, far_apart, real); }, overflows);
    EXPECT_THAT([&] { make_resized(real, INT64_MAX, 1); }, overflows);
}

}  // namespace
}  // namespace methane::test
