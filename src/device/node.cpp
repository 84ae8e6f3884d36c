#include "device/node.hpp"

#include "base/settings.hpp"
#include "device/device.hpp"
#include "device/team.hpp"

namespace methane::device {
namespace {

shm::Segment& segment_of(const SharedExtent& extent) {
    Device& device = the_device();
    return (extent.segment == 0 ? device.directory.machine()
                                : device.junctions.with_id(extent.segment).machine())
        .segment();
}

}  // namespace

SharedExtent reserve_shared(const Team& team, Count bytes) {
    const std::uint64_t segment = team.junction() ? team.junction()->id() : 0;
    SharedExtent extent = segment_of({.segment = segment}).reserve(bytes);
    extent.segment = segment;
    return extent;
}

SharedMapping map_shared(SharedExtent extent) { return segment_of(extent).map(extent); }
void discard_shared(SharedExtent extent) { segment_of(extent).discard(extent); }

[[gnu::flatten]] void wake(ProcessId process) {
    const Seat seat = seat_of(process);
    seat.machine.doorbell().ring_if_wanted(seat.member().button);
}

bool is_crowded(const Team& team) {
    return team.junction() ? team.junction()->is_crowded() : the_device().directory.is_crowded();
}

int shared_memory_color(const Team& team) {
    if (team.junction()) return team.junction()->neighbors().front();
    return *settings().shm ? node_of(own_process()) : own_process();
}

int only_cpu_of(ProcessId process) { return seat_of(process).member().only_cpu; }

bool can_copy_through_kernel(ProcessId process) {
    const Seat seat = seat_of(process);
    return seat.copier.is_allowed(seat.member().identity);
}

bool read_from_process(ProcessId process, std::uintptr_t address, std::span<std::byte> to) {
    const Seat seat = seat_of(process);
    return seat.copier.read(seat.member().identity, address, to);
}

bool write_to_process(ProcessId process, std::uintptr_t address, std::span<const std::byte> from) {
    const Seat seat = seat_of(process);
    return seat.copier.write(seat.member().identity, address, from);
}

}  // namespace methane::device
