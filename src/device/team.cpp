#include "device/team.hpp"

#include "device/device.hpp"

namespace methane::device {
namespace {

std::shared_ptr<Junction> junction_of(const ProcessMap& members, const ProcessMap& peers) {
    const ProcessId highest = std::max(members.highest(), peers.highest());
    if (is_of_own_job(highest)) return nullptr;
    std::shared_ptr<Junction> junction = the_device().junctions.hold(highest);
    for (const ProcessMap* group : {&members, &peers}) {
        for (int rank = 0; rank < group->size(); ++rank) {
            if (!is_of_own_job((*group)[rank]) && !junction->gave_id((*group)[rank]))
                throw Error(ErrorClass::group,
                            "the group's members come from separate connections; MPI_Intercomm_create and "
                            "MPI_Intercomm_merge can bring them together");
        }
    }
    return junction;
}

}  // namespace

// Successive teams take turns at the VCIs.
Context mint_context() {
    constexpr std::uint64_t predefined = 2;
    Device& device = the_device();
    const std::uint64_t count = add_shared<std::uint64_t>(device.contexts_minted, 1);
    const std::uint64_t shared = device.first_shared_serial.load(std::memory_order_relaxed);
    const std::uint64_t serial =
        shared != 0 ? shared + count : predefined + count * device.directory.size() + device.directory.rank();
    return Context::make(serial, static_cast<int>(count % device.vcis.size()));
}

Team::Team(Context context, ProcessMap members, const std::optional<ProcessMap>& remote)
    : context_(context),
      members_(std::move(members)),
      peers_(remote.value_or(members_)),
      rank_(members_.rank_of(own_process())),
      is_inter_(remote.has_value()),
      vci_(*the_device().vcis[context.stream() % the_device().vcis.size()]),
      junction_(junction_of(members_, peers_)) {
    if (!vci_.is_in_use.load() && !vci_.is_in_use.exchange(true)) the_device().sleepers.wake();
}

Team::~Team() {
    collectives.reset();
    if (!junction_) return;
    {
        const BiasedGuard guard(vci_.lock);
        for (const MatchEntry* receive = vci_.posted.oldest(); receive; receive = receive->newer)
            if (receive->envelope.context == context_.in(Lane::user)) junction_->is_pinned = true;
    }
    junction_.reset();
    the_device().junctions.sweep();
}

}  // namespace methane::device
