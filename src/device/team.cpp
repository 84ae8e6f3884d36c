#include "device/team.hpp"

#include "device/device.hpp"

namespace methane::device {

// The ranks of a job take turns at the serial numbers, and successive teams take turns at the VCIs.
Context mint_context() {
    constexpr std::uint64_t predefined = 2;
    Device& device = the_device();
    const std::uint64_t count = add_shared<std::uint64_t>(device.contexts_minted, 1);
    const std::uint64_t serial = predefined + count * device.directory.size() + device.directory.rank();
    return Context::make(serial, static_cast<int>(count % device.vcis.size()));
}

Team::Team(Context context, ProcessMap members, const std::optional<ProcessMap>& remote)
    : context_(context),
      members_(std::move(members)),
      peers_(remote.value_or(members_)),
      rank_(members_.rank_of(own_process())),
      is_inter_(remote.has_value()),
      vci_(*the_device().vcis[context.stream() % the_device().vcis.size()]) {
    if (!vci_.is_in_use.load() && !vci_.is_in_use.exchange(true)) the_device().sleepers.wake();
}

}  // namespace methane::device
