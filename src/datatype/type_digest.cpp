#include "datatype/type_digest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "datatype/signature.hpp"

namespace methane {
namespace {

constexpr int id_bits = 7;
constexpr std::uint32_t id_mask = (1 << id_bits) - 1;
static_assert(predefined_type_count < id_mask);

// A sequence of basic types as a polynomial, so that its hash does not depend on how it was put together.
struct Sequence {
    std::uint64_t hash = 0, power = 1;
    std::uint32_t first = 0, second = 0;  // the first two different types, counted from 1
    bool has_packed = false;

    static Sequence of(TypeId id) {
        const auto number = static_cast<std::uint32_t>(id) + 1;
        return {number, 0x9e3779b97f4a7c15, number, 0, id == TypeId::packed};
    }

    void append(const Sequence& more) {
        hash = hash * more.power + more.hash;
        power *= more.power;
        if (first == 0) first = more.first;
        if (second == 0) second = more.first != first ? more.first : more.second;
        has_packed |= more.has_packed;
    }

    void append(Sequence more, Count times) {
        for (; times > 0; times /= 2) {
            if (times % 2 != 0) append(more);
            more.append(Sequence(more));
        }
    }
};

Sequence start_of_element(const Datatype& type, Count bytes) {
    Sequence sequence;
    for_each_basic(type, bytes > 0 ? 1 : 0, [&](TypeId basic, Count count) {
        const Count size = predefined_type(basic).size();
        if (bytes > 0) sequence.append(Sequence::of(basic), std::min(count, (bytes + size - 1) / size));
        bytes -= count * size;
    });
    return sequence;
}

std::string_view name_of(std::uint32_t number) {
    return number - 1 < predefined_type_count ? predefined_type(TypeId(number - 1)).label()
                                              : "an unknown type";
}

}  // namespace

TypeDigest digest_of(const Datatype& type, Count bytes) {
    if (bytes == 0 || type.size() == 0) return TypeDigest::any;
    Sequence all;
    if (bytes >= type.size()) all.append(start_of_element(type, type.size()), bytes / type.size());
    all.append(start_of_element(type, bytes % type.size()));
    if (all.has_packed) return TypeDigest::any;
    const auto hash = all.second == 0 ? 0 : static_cast<std::uint32_t>(all.hash * 0xbf58476d1ce4e5b9 >> 46);
    return TypeDigest((hash << id_bits | all.second) << id_bits | all.first);
}

std::string describe(TypeDigest digest) {
    const auto bits = static_cast<std::uint32_t>(digest);
    const std::uint32_t first = bits & id_mask, second = bits >> id_bits & id_mask;
    if (second == 0) return std::string(name_of(first));
    return fmt::format("a mixture that starts with {} and {} (signature {:05x})", name_of(first),
                       name_of(second), bits >> 2 * id_bits);
}

}  // namespace methane
