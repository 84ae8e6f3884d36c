#include "datatype/external32.hpp"

#include <bit>

#include "datatype/arithmetic.hpp"
#include "datatype/pack.hpp"
#include "datatype/signature.hpp"
#include "datatype/type_info.hpp"

namespace methane {
namespace {

static_assert(std::endian::native == std::endian::little);

using arithmetic::load;
using arithmetic::store;

void encode(const TypeInfo& scalar, const std::byte* native, std::byte* external) {
    std::array<std::byte, sizeof(Quad)> widened;
    if (scalar.kind == TypeKind::extended) {
        store<Quad>(widened.data(), 0, load<long double>(native, 0));
        native = widened.data();
    }
    std::reverse_copy(native, native + scalar.external_size, external);
}

void decode(const TypeInfo& scalar, const std::byte* external, std::byte* native) {
    const bool is_negative = scalar.kind == TypeKind::signed_integer && external[0] >= std::byte{0x80};
    std::byte* high_bytes = std::reverse_copy(external, external + scalar.external_size, native);
    std::fill(high_bytes, native + scalar.size, is_negative ? std::byte{0xff} : std::byte{0});
    if (scalar.kind == TypeKind::extended) store(native, 0, static_cast<long double>(load<Quad>(native, 0)));
}

// Calls convert(scalar, offset, piece) for consecutive pieces of the buffer's native packed form. Each piece
// is scratch memory for whole scalars of one type; a complex number is two scalars.
template <typename Convert>
void for_each_piece(const ConstBuffer& buffer, const Convert& convert) {
    std::array<std::byte, 4 * kibibyte> scratch;
    Count offset = 0;
    for_each_basic(*buffer.type, buffer.count, [&](TypeId basic, Count count) {
        const TypeInfo& info = info_of(basic);
        const TypeInfo& scalar = info.kind == TypeKind::complex ? info_of(info.value) : info;
        for (const Count end = offset + count * info.size; offset < end;) {
            const Count size = std::min(std::ssize(scratch), end - offset);
            convert(scalar, offset, std::span(scratch.data(), size));
            offset += size;
        }
    });
}

}  // namespace

void pack_external32(const ConstBuffer& from, std::byte* out) {
    for_each_piece(from, [&](const TypeInfo& scalar, Count offset, std::span<std::byte> piece) {
        pack(from, offset, piece);
        for (Count at = 0; at < std::ssize(piece); at += scalar.size, out += scalar.external_size)
            encode(scalar, &piece[at], out);
    });
}

void unpack_external32(const Buffer& to, const std::byte* in) {
    for_each_piece(to, [&](const TypeInfo& scalar, Count offset, std::span<std::byte> piece) {
        for (Count at = 0; at < std::ssize(piece); at += scalar.size, in += scalar.external_size)
            decode(scalar, in, &piece[at]);
        unpack(to, offset, piece);
    });
}

}  // namespace methane
