#include <array>
#include <numeric>
#include <vector>

#include "support.hpp"

namespace methane::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

struct Contents {
    int combiner = 0;
    std::vector<int> integers;
    std::vector<MPI_Aint> addresses;
    std::vector<MPI_Count> large_counts;
    std::vector<MPI_Datatype> types;
};

Contents contents_of(MPI_Datatype type) {
    Contents found;
    MPI_Count integers = 0, addresses = 0, counts = 0, types = 0;
    EXPECT_SUCCESS(MPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &found.combiner));
    found.integers.resize(integers);
    found.addresses.resize(addresses);
    found.large_counts.resize(counts);
    found.types.resize(types);
    EXPECT_SUCCESS(MPI_Type_get_contents_c(type, integers, addresses, counts, types, found.integers.data(),
                                           found.addresses.data(), found.large_counts.data(),
                                           found.types.data()));
    return found;
}

// Size, lower bound, extent, true lower bound, true extent.
std::array<MPI_Count, 5> measures_of(MPI_Datatype type) {
    std::array<MPI_Count, 5> values{};
    EXPECT_SUCCESS(MPI_Type_size_c(type, &values[0]));
    EXPECT_SUCCESS(MPI_Type_get_extent_c(type, &values[1], &values[2]));
    EXPECT_SUCCESS(MPI_Type_get_true_extent_x(type, &values[3], &values[4]));
    return values;
}

std::string name_of(MPI_Datatype type) {
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = 0;
    EXPECT_SUCCESS(MPI_Type_get_name(type, name.data(), &length));
    return {name.data(), static_cast<std::size_t>(length)};
}

// Each test makes one type, which is freed afterwards.
class Datatypes : public testing::Test {
protected:
    void TearDown() override {
        if (type != MPI_DATATYPE_NULL) {
            EXPECT_SUCCESS(MPI_Type_free(&type));
        }
    }

    MPI_Datatype type = MPI_DATATYPE_NULL;
    const int lengths[2] = {1, 3}, starts[2] = {4, 0};
    const MPI_Aint offsets[2] = {0, 8};
    const MPI_Datatype members[2] = {MPI_DOUBLE, MPI_CHAR};
};

TEST_F(Datatypes, PairsHaveTheLayoutOfCStructs) {
    EXPECT_THAT(measures_of(MPI_DOUBLE_INT), ElementsAre(12, 0, 16, 0, 12));
    EXPECT_THAT(measures_of(MPI_SHORT_INT), ElementsAre(6, 0, 8, 0, 8));
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    EXPECT_SUCCESS(MPI_Type_get_value_index(MPI_FLOAT, MPI_INT, &pair));
    EXPECT_EQ(pair, MPI_FLOAT_INT);
    EXPECT_SUCCESS(MPI_Type_get_value_index(MPI_INT, MPI_FLOAT, &pair));
    EXPECT_EQ(pair, MPI_DATATYPE_NULL);
}

TEST_F(Datatypes, AVectorMayRunBackwards) {
    ASSERT_SUCCESS(MPI_Type_vector(3, 2, -4, MPI_INT, &type));
    EXPECT_THAT(measures_of(type), ElementsAre(24, -32, 40, -32, 40));
    EXPECT_THAT(contents_of(type), FieldsAre(MPI_COMBINER_VECTOR, ElementsAre(3, 2, -4), IsEmpty(), IsEmpty(),
                                             ElementsAre(MPI_INT)));
}

TEST_F(Datatypes, AStructIsPaddedToItsAlignment) {
    ASSERT_SUCCESS(MPI_Type_create_struct(2, lengths, offsets, members, &type));
    EXPECT_THAT(measures_of(type), ElementsAre(11, 0, 16, 0, 11));
    EXPECT_THAT(contents_of(type), FieldsAre(MPI_COMBINER_STRUCT, ElementsAre(2, 1, 3), ElementsAre(0, 8),
                                             IsEmpty(), ElementsAre(MPI_DOUBLE, MPI_CHAR)));
}

TEST_F(Datatypes, LargeCountArgumentsComeBackAsLargeCounts) {
    const MPI_Count sizes[] = {MPI_Count{1} << 33, 4}, subsizes[] = {2, 3}, corner[] = {1, 0};
    ASSERT_SUCCESS(MPI_Type_create_subarray_c(2, sizes, subsizes, corner, MPI_ORDER_C, MPI_INT, &type));
    EXPECT_THAT(measures_of(type), ElementsAre(24, 0, 16 * sizes[0], 16, 28));
    EXPECT_THAT(contents_of(type), FieldsAre(MPI_COMBINER_SUBARRAY, ElementsAre(2, MPI_ORDER_C), IsEmpty(),
                                             ElementsAre(sizes[0], 4, 2, 3, 1, 0), ElementsAre(MPI_INT)));
    int number = 0;
    EXPECT_ERROR(MPI_Type_get_envelope(type, &number, &number, &number, &number), MPI_ERR_TYPE, "_c form");
}

TEST_F(Datatypes, ADarrayRemembersItsConstants) {
    const int size = 10, kind = MPI_DISTRIBUTE_CYCLIC, argument = MPI_DISTRIBUTE_DFLT_DARG, side = 3;
    ASSERT_SUCCESS(
        MPI_Type_create_darray(3, 1, 1, &size, &kind, &argument, &side, MPI_ORDER_FORTRAN, MPI_INT, &type));
    EXPECT_THAT(measures_of(type), ElementsAre(12, 0, 40, 4, 28));
    EXPECT_THAT(contents_of(type).integers, ElementsAre(3, 1, 1, 10, kind, argument, 3, MPI_ORDER_FORTRAN));
}

TEST_F(Datatypes, FortranKindsActAsPredefinedTypes) {
    MPI_Datatype first = MPI_DATATYPE_NULL, second = MPI_DATATYPE_NULL;
    ASSERT_SUCCESS(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &first));
    ASSERT_SUCCESS(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &second));
    EXPECT_EQ(first, second);
    EXPECT_EQ(measures_of(first)[0], 8);
    EXPECT_THAT(contents_of(first).integers, ElementsAre(7, MPI_UNDEFINED));
    EXPECT_ERROR(MPI_Type_free(&first), MPI_ERR_TYPE, "predefined");
    EXPECT_ERROR(MPI_Type_create_f90_integer(99, &first), MPI_ERR_ARG, "range 99");
    EXPECT_SUCCESS(MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &first));
    EXPECT_EQ(first, MPI_COMPLEX16);
    EXPECT_ERROR(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &first), MPI_ERR_ARG, "3 bytes");
}

TEST_F(Datatypes, NamesAreKeptButNotDuplicated) {
    EXPECT_EQ(name_of(MPI_2INT), "MPI_2INT");
    ASSERT_SUCCESS(MPI_Type_dup(MPI_INT, &type));
    EXPECT_EQ(name_of(type), "");
    EXPECT_SUCCESS(MPI_Type_set_name(type, " halo  "));
    EXPECT_EQ(name_of(type), " halo");
    EXPECT_SUCCESS(MPI_Type_set_name(type, std::string(500, 'x').c_str()));
    EXPECT_EQ(name_of(type), std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
}

TEST_F(Datatypes, BadArgumentsAreNamed) {
    MPI_Datatype predefined = MPI_INT;
    EXPECT_ERROR(MPI_Type_contiguous(-2, MPI_INT, &type), MPI_ERR_COUNT, "-2");
    EXPECT_ERROR(MPI_Type_vector(2, -3, 1, MPI_INT, &type), MPI_ERR_COUNT, "-3");
    EXPECT_ERROR(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE);
    EXPECT_ERROR(MPI_Type_indexed(2, nullptr, starts, MPI_INT, &type), MPI_ERR_ARG, "blocklengths");
    EXPECT_ERROR(MPI_Type_create_subarray(2, lengths, lengths, starts, MPI_ORDER_C, MPI_INT, &type),
                 MPI_ERR_ARG, "from index 4");
    EXPECT_ERROR(MPI_Type_contiguous_c(INT64_MAX, MPI_INT, &type), MPI_ERR_VALUE_TOO_LARGE);
    EXPECT_ERROR(MPI_Type_free(&predefined), MPI_ERR_TYPE, "MPI_INT");
    EXPECT_EQ(type, MPI_DATATYPE_NULL);
}

TEST_F(Datatypes, PackAndUnpackAdvanceThePosition) {
    const std::array<int, 5> values = {10, 11, 12, 13, 14};
    std::array<int, 5> packed{}, back{};
    int position = 0;
    ASSERT_SUCCESS(MPI_Type_indexed(2, lengths, starts, MPI_INT, &type));
    const auto pack = [&](MPI_Datatype layout) {
        return MPI_Pack(values.data(), 1, layout, packed.data(), sizeof packed, &position, MPI_COMM_WORLD);
    };
    EXPECT_ERROR(pack(type), MPI_ERR_TYPE, "not committed");
    ASSERT_SUCCESS(MPI_Type_commit(&type));
    EXPECT_SUCCESS(pack(MPI_INT));
    EXPECT_SUCCESS(pack(type));
    EXPECT_ERROR(pack(MPI_CHAR), MPI_ERR_TRUNCATE, "position 20");
    EXPECT_THAT(packed, ElementsAre(10, 14, 10, 11, 12));
    position = 4;
    EXPECT_SUCCESS(MPI_Unpack(packed.data(), sizeof packed, &position, back.data(), 1, type, MPI_COMM_WORLD));
    EXPECT_EQ(position, 20);
    EXPECT_THAT(back, ElementsAre(10, 11, 12, 0, 14));
}

TEST_F(Datatypes, External32IsBigEndianWithFixedSizes) {
    struct Record {
        long number;
        float complex[2];
        long double wide;
    };
    const Record record = {-2, {1, -2}, 1.5L};
    const int ones[] = {1, 1, 1};
    const MPI_Aint places[] = {0, 8, 16};
    const MPI_Datatype kinds[] = {MPI_LONG, MPI_C_FLOAT_COMPLEX, MPI_LONG_DOUBLE};
    ASSERT_SUCCESS(MPI_Type_create_struct(3, ones, places, kinds, &type));
    ASSERT_SUCCESS(MPI_Type_commit(&type));
    using Bytes = std::array<unsigned char, 28>;
    Bytes packed{};
    MPI_Aint size = 0, position = 0;
    EXPECT_SUCCESS(MPI_Pack_external_size("external32", 1, type, &size));
    ASSERT_EQ(size, 28);
    EXPECT_SUCCESS(MPI_Pack_external("external32", &record, 1, type, packed.data(), size, &position));
    EXPECT_EQ(packed, (Bytes{0xff, 0xff, 0xff, 0xfe, 0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0, 0x3f, 0xff, 0x80}));
    Record back{};
    position = 0;
    EXPECT_SUCCESS(MPI_Unpack_external("external32", packed.data(), size, &position, &back, 1, type));
    EXPECT_THAT(back, FieldsAre(-2, ElementsAre(1, -2), 1.5L));
    EXPECT_ERROR(MPI_Pack_external_size("xdr", 1, type, &size), MPI_ERR_UNSUPPORTED_DATAREP, "xdr");
}

TEST_F(Datatypes, APartialElementHasElementsButNoCount) {
    ASSERT_SUCCESS(MPI_Type_create_struct(2, lengths, offsets, members, &type));
    MPI_Status status{};
    int number = 0;
    EXPECT_SUCCESS(MPI_Status_set_elements(&status, type, 6));
    EXPECT_SUCCESS(MPI_Get_count(&status, MPI_BYTE, &number));
    EXPECT_EQ(number, 20);
    EXPECT_SUCCESS(MPI_Get_count(&status, type, &number));
    EXPECT_EQ(number, MPI_UNDEFINED);
    EXPECT_SUCCESS(MPI_Get_elements(&status, type, &number));
    EXPECT_EQ(number, 6);
}

TEST_F(Datatypes, SenderAndReceiverMayUseDifferentLayouts) {
    ASSERT_SUCCESS(MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type));
    ASSERT_SUCCESS(MPI_Type_commit(&type));
    for (const int triples : {1, 1000, 100'000}) {
        MPI_Datatype wide = MPI_DATATYPE_NULL;
        ASSERT_SUCCESS(MPI_Type_vector(triples, 3, 5, MPI_INT, &wide));
        ASSERT_SUCCESS(MPI_Type_commit(&wide));
        std::vector<int> sent(6 * triples), received(5 * triples, -1), expected = received;
        std::iota(sent.begin(), sent.end(), world_rank());
        for (int i = 0; i < 3 * triples; ++i) expected[i / 3 * 5 + i % 3] = left_rank() + 2 * i;
        MPI_Request request = MPI_REQUEST_NULL;
        EXPECT_SUCCESS(MPI_Irecv(received.data(), 1, wide, left_rank(), 0, MPI_COMM_WORLD, &request));
        EXPECT_SUCCESS(MPI_Type_free(&wide));  // the receive keeps it alive
        EXPECT_SUCCESS(MPI_Send(sent.data(), 3 * triples, type, right_rank(), 0, MPI_COMM_WORLD));
        EXPECT_SUCCESS(MPI_Wait(&request, MPI_STATUS_IGNORE));
        EXPECT_TRUE(received == expected) << triples << " triples";
    }
}

TEST_F(Datatypes, AbsoluteAddressesGoWithBottom) {
    int first = world_rank(), second = 50;
    MPI_Aint places[2];
    EXPECT_SUCCESS(MPI_Get_address(&second, &places[0]));
    EXPECT_SUCCESS(MPI_Get_address(&first, &places[1]));
    EXPECT_EQ(MPI_Aint_add(places[0], MPI_Aint_diff(places[1], places[0])), places[1]);
    ASSERT_SUCCESS(MPI_Type_create_hindexed_block(2, 1, places, MPI_INT, &type));
    ASSERT_SUCCESS(MPI_Type_commit(&type));
    std::array<int, 2> received{};
    EXPECT_SUCCESS(MPI_Sendrecv(MPI_BOTTOM, 1, type, right_rank(), 0, received.data(), 2, MPI_INT,
                                left_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    EXPECT_THAT(received, ElementsAre(50, left_rank()));
}

TEST(Ops, ReduceLocalAppliesPredefinedOps) {
    const std::array<int, 2> in = {INT32_MAX, -5};
    std::array<int, 2> total = {1, 2};
    const auto reduce = [&](MPI_Datatype type, MPI_Op op) {
        return MPI_Reduce_local(in.data(), total.data(), 2, type, op);
    };
    EXPECT_SUCCESS(reduce(MPI_INT, MPI_SUM));
    EXPECT_ERROR(reduce(MPI_FLOAT, MPI_BAND), MPI_ERR_OP, "MPI_BAND is not defined on MPI_FLOAT");
    EXPECT_ERROR(reduce(MPI_INT, MPI_REPLACE), MPI_ERR_OP, "MPI_REPLACE");
    EXPECT_ERROR(MPI_Reduce_local(MPI_IN_PLACE, total.data(), 2, MPI_INT, MPI_SUM), MPI_ERR_BUFFER);
    EXPECT_THAT(total, ElementsAre(INT32_MIN, -3));
}

void subtract(void* in, void* inout, int* count, MPI_Datatype* type) {
    EXPECT_EQ(*type, MPI_INT);
    EXPECT_EQ(*count, 1);
    *static_cast<int*>(inout) = *static_cast<int*>(in) - *static_cast<int*>(inout);
}

TEST(Ops, AUserOpGetsItsOperandsInOrder) {
    MPI_Op op = MPI_OP_NULL;
    int commutes = 1, in = 10, inout = 3;
    EXPECT_ERROR(MPI_Op_create(nullptr, 0, &op), MPI_ERR_ARG, "user_fn");
    ASSERT_SUCCESS(MPI_Op_create(subtract, 0, &op));
    EXPECT_SUCCESS(MPI_Op_commutative(op, &commutes));
    EXPECT_EQ(commutes, 0);
    EXPECT_SUCCESS(MPI_Reduce_local(&in, &inout, 1, MPI_INT, op));
    EXPECT_EQ(inout, 7);
    EXPECT_SUCCESS(MPI_Op_free(&op));
    EXPECT_EQ(op, MPI_OP_NULL);
    op = MPI_SUM;
    EXPECT_ERROR(MPI_Op_free(&op), MPI_ERR_OP, "MPI_SUM");
}

TEST_F(Datatypes, AnEmptyBufferNeedsNone) {
    MPI_Status status;
    ASSERT_SUCCESS(MPI_Sendrecv(nullptr, 0, MPI_DATATYPE_NULL, right_rank(), 5, nullptr, 0, MPI_DATATYPE_NULL,
                                left_rank(), MPI_ANY_TAG, MPI_COMM_WORLD, &status));
    EXPECT_EQ(status.MPI_TAG, 5);
    EXPECT_SUCCESS(MPI_Bcast(nullptr, 0, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD));
    EXPECT_ERROR(MPI_Send(&status, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD), MPI_ERR_TYPE);
}

TEST_F(Datatypes, HalfPrecisionAddsUp) {
    const std::uint16_t one_and_a_half = 0x3e00, three = 0x4200;
    std::uint16_t sum = one_and_a_half;
    ASSERT_SUCCESS(MPI_Reduce_local(&one_and_a_half, &sum, 1, MPI_REAL2, MPI_SUM));
    EXPECT_EQ(sum, three);
}

}  // namespace
}  // namespace methane::test
