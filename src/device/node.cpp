#include "device/node.hpp"

#include "device/device.hpp"

namespace methane::device {
namespace {

shm::Machine& machine() { return the_device().directory.machine(); }
shm::Member& member(ProcessId process) { return machine().member(the_device().directory.member_of(process)); }

shm::KernelCopier& copier(ProcessId process) {
    Directory& directory = the_device().directory;
    return directory.kernel_copier(directory.member_of(process));
}

}  // namespace

SharedExtent reserve_shared(Count bytes) { return machine().segment().reserve(bytes); }
SharedMapping map_shared(SharedExtent extent) { return machine().segment().map(extent); }
void discard_shared(SharedExtent extent) { machine().segment().discard(extent); }

void wake(ProcessId process) { machine().doorbell().ring_if_wanted(member(process).button); }

bool is_crowded() { return the_device().directory.is_crowded(); }
int only_cpu_of(ProcessId process) { return member(process).only_cpu; }

bool can_copy_through_kernel(ProcessId process) {
    return copier(process).is_allowed(member(process).identity);
}

bool read_from_process(ProcessId process, std::uintptr_t address, std::span<std::byte> to) {
    return copier(process).read(member(process).identity, address, to);
}

bool write_to_process(ProcessId process, std::uintptr_t address, std::span<const std::byte> from) {
    return copier(process).write(member(process).identity, address, from);
}

}  // namespace methane::device
