#include "binding/api/memory.hpp"

#include <bit>

#include "base/setting.hpp"
#include "binding/api/arguments.hpp"
#include "device/memory.hpp"
#include "mpi/hints.hpp"
#include "mpi/requests/buffered_sends.hpp"

namespace methane::api {
namespace {

void attach(const RefCounted* owner, const Session* session, void* address, Count size) {
    if (address == automatic_buffer) return buffered::attach(owner, {.automatic = true, .session = session});
    require_not_negative(size, "size");
    if (!address && size > 0) throw Error(ErrorClass::buffer, "the buffer is NULL, but its size is {}", size);
    buffered::attach(owner, {.address = address, .size = size, .session = session});
}

void detach(const RefCounted* owner, void*& address, Count& size) {
    const buffered::Space space = buffered::detach(owner);
    address = space.automatic ? automatic_buffer : space.address;
    size = space.size;
}

}  // namespace

Count wanted_alignment(const Info* info) {
    constexpr std::string_view key = "mpi_minimum_memory_alignment";
    const std::optional<std::string> text = hint_in(info, key);
    if (!text) return 0;
    const std::optional<Count> alignment = Number{}.parse(*text);
    if (!alignment || !std::has_single_bit(static_cast<std::uint64_t>(*alignment)))
        throw Error(ErrorClass::info_value, "{} is \"{}\", which is not a power of two", key, *text);
    return *alignment;
}

void alloc_mem(Count size, const Info* info, void*& address) {
    require_not_negative(size, "size");
    address = device::allocate_memory(size, wanted_alignment(info));
}

void free_mem(void* address) {
    if (address) device::free_memory(address);
}

void buffer_attach(void* address, Count size) { attach(nullptr, nullptr, address, size); }
void buffer_detach(void*& address, Count& size) { detach(nullptr, address, size); }
void buffer_flush() { buffered::flush(nullptr); }
void buffer_iflush(UserRequest& request) { request = buffered::start_flush(nullptr); }

void comm_attach_buffer(Comm& comm, void* address, Count size) {
    attach(&comm, comm.session(), address, size);
}
void comm_detach_buffer(Comm& comm, void*& address, Count& size) { detach(&comm, address, size); }
void comm_flush_buffer(Comm& comm) { buffered::flush(&comm); }
void comm_iflush_buffer(Comm& comm, UserRequest& request) { request = buffered::start_flush(&comm, &comm); }

void session_attach_buffer(const Session& session, void* address, Count size) {
    attach(&session, &session, address, size);
}
void session_detach_buffer(const Session& session, void*& address, Count& size) {
    detach(&session, address, size);
}
void session_flush_buffer(const Session& session) { buffered::flush(&session); }
void session_iflush_buffer(const Session& session, UserRequest& request) {
    request = buffered::start_flush(&session);
}

}  // namespace methane::api
