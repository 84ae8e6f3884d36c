// The input is a series of constructor calls, each on the types before it.
#include "datatype/constructors.hpp"
#include "datatype/pack.hpp"
#include "fuzz/target.hpp"

namespace methane::fuzz {
namespace {

// Mostly small, and else near a power of two.
Count take_count(std::string_view& input) {
    const int code = take<std::uint8_t>(input);
    if (code < 128) return code % 16 - (code < 96 ? 0 : 16);
    const Count large = (INT64_MAX >> (code % 64)) - take<std::uint8_t>(input) % 4;
    return code < 224 ? large : -large - 1;
}

std::vector<Count> take_counts(std::string_view& input, std::size_t length) {
    std::vector<Count> counts(length);
    for (Count& count : counts) count = take_count(input);
    return counts;
}

Ref<Datatype> construct(std::string_view& input, const std::vector<Ref<Datatype>>& types) {
    const int kind = take<std::uint8_t>(input) % 9;
    const Datatype &old = *types[take<std::uint8_t>(input) % types.size()], &last = *types.back();
    const std::vector<Count> a = take_counts(input, 2), b = take_counts(input, 2), c = take_counts(input, 2);
    const Datatype* const members[] = {&old, &last};
    const auto dimension = [&](int index) {
        return DistributedDimension{a[index], Distribution(c[index] & 1), static_cast<int>(b[index]), 2};
    };
    const DistributedDimension dimensions[] = {dimension(0), dimension(1)};
    switch (kind) {
        case 0: return make_contiguous(a[0], old);
        case 1: return make_vector(a[0], b[0], c[0], old);
        case 2: return make_hvector(a[0], b[0], c[0], old);
        case 3: return make_indexed(a, b, old);
        case 4: return make_hindexed_block(a[0], b, old);
        case 5: return make_struct(a, b, members);
        case 6: return make_resized(old, a[0], b[0]);
        case 7: return make_subarray(a, b, c, ArrayOrder::c, old);
        default: return make_darray(4, static_cast<int>(c[0] >> 1 & 3), dimensions, ArrayOrder::fortran, old);
    }
}

// The memory is exactly the type's true extent, so the sanitizer sees a step outside it.
void pack_if_small(const Datatype& type) {
    constexpr Count most = 4096;
    if (type.size() == 0 || type.size() > most || type.true_extent() > most ||
        type.true_lower_bound() < -most || type.true_lower_bound() > most)
        return;
    std::vector<std::byte> memory(type.true_extent()), packed(type.size()), expected;
    for (std::size_t place = 0; place < memory.size(); ++place) memory[place] = std::byte(place % 251);
    const Buffer buffer{displaced(memory.data(), -type.true_lower_bound()), 1, &type};
    for_each_run(type, 0, type.size(), [&](Count displacement, Count size) {
        const std::byte* const run = displaced(buffer.address, displacement);
        expected.insert(expected.end(), run, run + size);
    });
    const Count half = type.size() / 2;
    pack(buffer, 0, std::span(packed).first(half));
    pack(buffer, half, std::span(packed).subspan(half));
    require(packed == expected, "packing follows the type's runs");
    unpack(buffer, 0, packed);
}

void datatypes(std::string_view input) {
    constexpr std::size_t most_types = 12;
    std::vector<Ref<Datatype>> types = {&predefined_type(TypeId::byte), &predefined_type(TypeId::int_)};
    while (!input.empty() && types.size() < most_types) {
        types.push_back(construct(input, types));
        pack_if_small(*types.back());
    }
}

}  // namespace

Target datatype_target() {
    return {"datatypes",
            datatypes,
            {"\1\1\3\3\2\2\5\5"
             "\5\2\1\2\1\17\1\1"
             "\7\1\4\4\2\2\1\1"}};
}

}  // namespace methane::fuzz
