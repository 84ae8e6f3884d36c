#include "rma/protocol.hpp"

namespace methane::rma {
namespace {

bool try_to_extend(Stretch& stretch, Count offset, Count size) {
    if (size != stretch.size) return false;
    if (stretch.count == 1) stretch.stride = offset - stretch.offset;
    if (offset != stretch.offset + stretch.count * stretch.stride) return false;
    ++stretch.count;
    return true;
}

template <typename Visit>
void for_each_run_of(std::span<const Stretch> stretches, Visit visit) {
    Count packed = 0;
    for (const Stretch stretch : stretches) {
        for (Count run = 0; run < stretch.count; ++run, packed += stretch.size)
            visit(stretch.offset + run * stretch.stride, packed, stretch.size);
    }
}

}  // namespace

Message read_message(int source, int ranks, std::span<std::byte> bytes) {
    require_well_formed(source >= 0 && source < ranks && bytes.size() >= sizeof(Header) &&
                        bytes[offsetof(Header, is_scattered)] <= std::byte{1});
    Message message{source, {}, bytes.subspan(sizeof(Header))};
    std::memcpy(&message.header, bytes.data(), sizeof(Header));
    require_well_formed(message.header.kind <= Kind::refusal);
    return message;
}

void describe(const Place& place, Count first, Count size, std::vector<Stretch>& stretches) {
    stretches.clear();
    for_each_run(*place.type, first, size, [&](Count displacement, Count length) {
        const Count offset = place.offset + displacement;
        if (stretches.empty() || !try_to_extend(stretches.back(), offset, length))
            stretches.push_back({offset, length, 1, 0});
    });
}

void gather(const std::byte* window, std::span<const Stretch> stretches, std::byte* packed) {
    for_each_run_of(stretches, [=](Count offset, Count position, Count size) {
        copy_bytes(packed + position, displaced(window, offset), size);
    });
}

void scatter(std::byte* window, std::span<const Stretch> stretches, const std::byte* packed) {
    for_each_run_of(stretches, [=](Count offset, Count position, Count size) {
        copy_bytes(displaced(window, offset), packed + position, size);
    });
}

}  // namespace methane::rma
