#include "binding/api/packing.hpp"

#include "binding/api/arguments.hpp"
#include "datatype/checked.hpp"
#include "datatype/external32.hpp"
#include "datatype/pack.hpp"
#include "datatype/signature.hpp"

namespace methane::api {
namespace {

// Takes the next `needed` bytes of a packed buffer, and moves the position past them.
template <typename Void>
auto advance(Void* packed, Count size, Count& position, Count needed) {
    require_not_negative(size, "the packed buffer's size", ErrorClass::count);
    require_not_negative(position, "position");
    if (needed > size - position)
        throw Error(ErrorClass::truncate, "{} bytes from position {} overrun the packed buffer of {} bytes",
                    needed, position, size);
    check_buffer(packed, needed, byte_type());
    return std::span(displaced(packed, std::exchange(position, position + needed)), needed);
}

Count total_size(Count count, Count element_size) {
    require_not_negative(count, "count", ErrorClass::count);
    return checked_product(count, element_size);
}

Count external_size(std::string_view representation, Count count, const Datatype& type) {
    if (representation != "external32")
        throw Error(ErrorClass::unsupported_datarep, R"(data representation "{}" is not "external32")",
                    representation);
    return total_size(count, external_size_of(type));
}

}  // namespace

[[gnu::flatten]] void pack(const void* in, Count count, const Datatype& type, void* out, Count size,
                           Count& position, const Comm&) {
    const ConstBuffer from = checked_buffer(in, count, type);
    methane::pack(from, 0, advance(out, size, position, from.bytes()));
}

[[gnu::flatten]] void unpack(const void* in, Count size, Count& position, void* out, Count count,
                             const Datatype& type, const Comm&) {
    const Buffer to = checked_buffer(out, count, type);
    methane::unpack(to, 0, advance(in, size, position, to.bytes()));
}

void pack_size(Count count, const Datatype& type, const Comm&, Count& size) {
    size = total_size(count, type.size());
}

void pack_external(std::string_view representation, const void* in, Count count, const Datatype& type,
                   void* out, Count size, Count& position) {
    const ConstBuffer from = checked_buffer(in, count, type);
    pack_external32(from, advance(out, size, position, external_size(representation, count, type)).data());
}

void unpack_external(std::string_view representation, const void* in, Count size, Count& position, void* out,
                     Count count, const Datatype& type) {
    const Buffer to = checked_buffer(out, count, type);
    unpack_external32(to, advance(in, size, position, external_size(representation, count, type)).data());
}

void pack_external_size(std::string_view representation, Count count, const Datatype& type, Count& size) {
    size = external_size(representation, count, type);
}

void get_count(const device::Status& status, const Datatype& type, Count& count) {
    if (type.size() == 0) {
        count = status.bytes == 0 ? 0 : undefined;
    } else {
        count = status.bytes % type.size() == 0 ? status.bytes / type.size() : undefined;
    }
}

void get_elements(const device::Status& status, const Datatype& type, Count& count) {
    count = elements_in(status.bytes, type).value_or(undefined);
}

void status_set_elements(device::Status& status, const Datatype& type, Count count) {
    require_not_negative(count, "count", ErrorClass::count);
    status.bytes = bytes_in(count, type);
}

}  // namespace methane::api
