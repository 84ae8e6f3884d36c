#include "device/device.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/topology.hpp"
#include "device/progress.hpp"
#include "netmod/loader.hpp"

namespace methane::device {
namespace {

void start_netmod(Device& device, int vcis) {
    const netmod::Netmod& table = netmod::chosen();
    const auto report = [](const char* line) { log_line("{}", line); };
    table.init({.loopback_only = device.directory.is_one_machine(),
                .threads = vcis > 1,
                .job_size = device.directory.size(),
                .report = verbose(device.directory.rank() == 0 ? 1 : 2) ? +report : nullptr});
    device.netmod = &table;

    std::vector<std::string> addresses;
    for (const auto& vci : device.vcis) {
        vci->network = std::make_unique<Network>(*vci, table);
        addresses.push_back(table.address(vci->network->worker));
    }
    device.directory.publish_network_addresses(addresses);
}

void report_paths(const Device& device) {
    const Directory& directory = device.directory;
    int local = 0;
    for (ProcessId process = 0; process < directory.size(); ++process)
        local += process != directory.rank() && directory.shares_memory_with(process) ? 1 : 0;
    const int remote = directory.size() - 1 - local;
    std::vector<std::string> paths;
    if (local > 0) paths.push_back(fmt::format("{} by shared memory", local));
    if (remote > 0) paths.push_back(fmt::format("{} by the {} netmod", remote, device.netmod->name));
    log_line("node {}, CPUs {}; peers: {}; waits {}", directory.node_of(directory.rank()),
             fmt::join(allowed_cpus(), ","), paths.empty() ? "none" : fmt::to_string(fmt::join(paths, ", ")),
             directory.is_crowded() ? "yield at once, as ranks outnumber cores" : "spin first");
}

// A peer may still need this process's progress to finish a send, so nobody closes until all are done.
void leave_network_together(Device& device) {
    device.is_stopping = true;
    for (const auto& vci : device.vcis)
        if (device.netmod->expect_disconnects) device.netmod->expect_disconnects(vci->network->worker);
    device.launcher.start_fence();
    while (!device.launcher.fence_has_passed()) {
        pollfd answer{device.launcher.descriptor(), POLLIN, 0};
        if (!poll_everything(Activities::Runner::user)) ::poll(&answer, 1, 1);
    }
}

}  // namespace

void start(ThreadLevel level) {
    netmod::check_choice();
    const bool has_threads = level == ThreadLevel::multiple;
    if (has_threads) BiasedLock::allow_favourites();  // before a netmod starts threads
    auto device = std::make_unique<Device>(pmi::client());
    set_log_rank(device->directory.rank());
    const int vcis = has_threads ? static_cast<int>(*settings().vcis) : 1;
    for (int index = 0; index < vcis; ++index) device->vcis.push_back(std::make_unique<Vci>(index));

    device->directory.prepare_machine();
    if (device->directory.needs_network()) start_netmod(*device, vcis);
    device->launcher.fence();
    device->directory.join_machine(vcis);
    for (const auto& vci : device->vcis) vci->open_inbox(device->directory.machine());

    if (has_threads) device->helper.keep_locks_on();
    if (verbose()) report_paths(*device);
    running_device = device.release();
}

void stop() {
    Device& device = the_device();
    device.helper.stop();
    if (device.netmod) leave_network_together(device);
    sweep_abandoned_requests();
    device.activities.clear();
    // The VCIs' pools stay, since a request that the user never completed may yet be released.
    for (const auto& vci : device.vcis) vci->close();
    if (device.netmod) device.netmod->finalize();
    device.netmod = nullptr;
}

void fail_job(std::string_view reason) {
    pmi::client().abort(1, reason);
    __builtin_unreachable();
}

Job own_job() { return {0, the_device().directory.size()}; }
ProcessId own_process() { return the_device().directory.rank(); }
int node_of(ProcessId process) { return the_device().directory.node_of(process); }
bool shares_memory_with(ProcessId process) { return the_device().directory.shares_memory_with(process); }

}  // namespace methane::device
