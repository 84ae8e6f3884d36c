#include "device/checkpoint.hpp"

#include <algorithm>

#include "device/census.hpp"
#include "device/device.hpp"
#include "device/landing.hpp"
#include "device/other_jobs.hpp"
#include "device/progress.hpp"

namespace methane::device {
namespace {

netmod::Unfinished unfinished_in(const Vci& vci) {
    const Network* network = vci.network.get();
    return network && network->table.unfinished ? network->table.unfinished(network->worker)
                                                : netmod::Unfinished{};
}

bool has_sent_all() {
    return std::none_of(the_device().vcis.begin(), the_device().vcis.end(), [](const auto& vci) {
        const BiasedGuard guard(vci->lock);
        return vci->is_sending() || (vci->network && vci->network->payloads_in_flight > 0) ||
               unfinished_in(*vci).is_sending;
    });
}

Census count_own_traffic() {
    Census own{.steps = the_device().activities.moves()};
    for (const auto& vci : the_device().vcis) {
        const BiasedGuard guard(vci->lock);
        for (Peer* peer : vci->peers_of(0, own_job_size())) {
            own.steps += peer->packets_published();
            if (!peer->is_local) own.in_network += peer->connection().balance();
        }
        const netmod::Unfinished past_device = unfinished_in(*vci);
        own.steps += past_device.sent + past_device.received;
        own.in_network += past_device.sent - past_device.received;
        if (vci->index > 0) continue;
        own.steps -= traffic_of_census().steps;
        own.in_network -= traffic_of_census().in_network;
    }
    return own;
}

}  // namespace

std::optional<Objection> first_objection(const std::string& own_reason) {
    Census own;
    if (!own_reason.empty()) own.objector = own_process();
    own_reason.copy(own.objection, sizeof own.objection - 1);
    const Census all = take_census(own);
    wait_until(nullptr, has_sent_all);
    if (!all.has_objection()) return std::nullopt;
    return Objection{all.objector, all.objection};
}

std::string obstacle_to_draining() {
    if (blocked_threads() > 0) return "another thread is waiting in an MPI call";
    part_from_unused_jobs(true);
    if (knows_other_jobs())
        return "it is connected to another job or has a port open; disconnect and close first";
    return {};
}

// Ranks count at different times, so one census that finds nothing under way proves nothing. Two in a row do,
// if nothing has happened between them.
void drain_job() {
    // A message for a team that is not here yet must be taken too.
    for (const auto& vci : the_device().vcis) vci->is_in_use = true;
    for (std::optional<std::uint32_t> steps_before;;) {
        do {
            wait_until(nullptr, has_sent_all);
        } while (poll_everything(Activities::Runner::user));
        const Census all = take_census(count_own_traffic());
        if (all.in_network == 0 && steps_before == all.steps) return;
        steps_before = all.in_network == 0 ? std::optional(all.steps) : std::nullopt;
    }
}

std::string obstacle_to_suspending() {
    if (has_network_regions())
        return "a nonblocking collective that not all ranks have started has memory registered with the "
               "netmod";
    for (const auto& vci : the_device().vcis) {
        const BiasedGuard guard(vci->lock);
        if (const char* obstacle = unfinished_in(*vci).obstacle)
            return fmt::format("the collective module \"netmod\" cannot be saved, as {}", obstacle);
    }
    return {};
}

}  // namespace methane::device
