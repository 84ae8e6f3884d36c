#include "device/census.hpp"

#include <bit>
#include <cstring>
#include <map>

#include "device/device.hpp"
#include "device/progress.hpp"

namespace methane::device {
namespace {

// Under the first VCI's lock.
struct Mail {
    std::map<ProcessId, Census> heard;  // a rank waits for an answer before it speaks again
    Census traffic;
};

Mail& mail() {
    static Mail& instance = *new Mail;
    return instance;
}

Vci& first_vci() { return *the_device().vcis.front(); }

void tell(ProcessId process, const Census& census) {
    const BiasedGuard guard(first_vci().lock);
    Peer& peer = first_vci().peer_at(process, 0);
    peer.tell(PacketKind::census, Reference{}, bytes_of(census));
    ++mail().traffic.steps;
    if (peer.is_local) return;
    ++mail().traffic.in_network;
    peer.connection().flush();
}

Census hear(ProcessId process) {
    Census census;
    wait_until(nullptr, [&] {
        const BiasedGuard guard(first_vci().lock);
        const auto letter = mail().heard.extract(process);
        if (letter) census = letter.mapped();
        return !letter.empty();
    });
    return census;
}

void add(Census& total, const Census& part) {
    total.in_network += part.in_network;
    total.steps += part.steps;
    if (part.objector >= total.objector) return;
    total.objector = part.objector;
    std::memcpy(total.objection, part.objection, sizeof part.objection - 1);
}

}  // namespace

// Up a binomial tree and down again. A rank's parent is itself less its highest bit.
Census take_census(Census own) {
    const int rank = own_process();
    const Count highest_bit = std::bit_floor(static_cast<unsigned>(rank));
    std::vector<ProcessId> children;
    for (Count bit = std::max<Count>(1, 2 * highest_bit); rank + bit < own_job_size(); bit *= 2)
        children.push_back(static_cast<ProcessId>(rank + bit));

    for (const ProcessId child : children) add(own, hear(child));
    if (rank > 0) {
        const auto parent = static_cast<ProcessId>(rank - highest_bit);
        tell(parent, own);
        own = hear(parent);
    }
    for (const ProcessId child : children) tell(child, own);
    return own;
}

void hear_census(Peer& peer, std::span<const std::byte> payload) {
    require_well_formed(payload.size() == sizeof(Census) && peer.vci.index == 0 &&
                        is_of_own_job(peer.process));
    Census& census = mail().heard[peer.process] = read_as<Census>(payload.data());
    census.objection[sizeof census.objection - 1] = '\0';
    if (!peer.is_local) --mail().traffic.in_network;
}

Census traffic_of_census() { return mail().traffic; }

}  // namespace methane::device
