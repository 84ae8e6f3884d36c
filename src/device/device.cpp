#include "device/device.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include <thread>

#include "base/fields.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/spare_memory.hpp"
#include "base/topology.hpp"
#include "device/abandoned.hpp"
#include "device/checkpoint.hpp"
#include "device/progress.hpp"
#include "diagnosis/advice.hpp"
#include "diagnosis/inspection.hpp"
#include "diagnosis/spokesman.hpp"
#include "netmod/loader.hpp"

namespace methane::device {
namespace {

// UCX aborts if it cannot open its first few descriptors, or start its thread.
void require_room_for_netmod() {
    constexpr std::size_t bytes = 24 * mebibyte;
    void* const addresses = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (addresses == MAP_FAILED) throw_system_error("start the netmod");
    munmap(addresses, bytes);
    for (Descriptor trials[12]; Descriptor & trial : trials)
        trial = {eventfd(0, EFD_CLOEXEC), "start the netmod"};
}

void start_netmod(Device& device, bool loopback_only, int processes) {
    require_room_for_netmod();
    if (loopback_only && diagnosis::loopback_is_down())
        device.launcher.warn("the netmod is to use loopback, which is down. What to try: ip link set lo up");
    const diagnosis::StartingLibraryThreads threads;
    const netmod::Netmod& table = netmod::chosen();
    const auto report = [](const char* line) { log_line("{}", line); };
    table.init({.loopback_only = loopback_only,
                .threads = device.vcis.size() > 1,
                .job_size = processes,
                .report = verbose(device.directory.rank() == 0 ? 1 : 2) ? +report : nullptr});
    device.netmod_keeps_to_loopback = loopback_only;

    // All workers or none, since a program may go on after a meeting has failed.
    std::vector<std::unique_ptr<Network>> networks;
    networks.reserve(device.vcis.size());
    for (const auto& vci : device.vcis) networks.push_back(std::make_unique<Network>(*vci, table));
    for (const auto& vci : device.vcis) {
        const BiasedGuard guard(vci->lock);
        vci->network = std::move(networks[vci->index]);
    }
    device.netmod = &table;
}

bool netmod_keeps_sent_data(const Device& device) {
    return device.netmod && device.vcis.front()->network->limits.keeps_sent_data;
}

bool are_sockets_backed_up() try {
    return diagnosis::traffic_in_kernel().is_backed_up;
} catch (const std::exception&) {  // without /proc, or with no descriptor to spare
    return false;
}

void mind_network_if_needed(Device& device) {
    if (!netmod_keeps_sent_data(device)) return;
    device.helper.mind_network();
    // A program may exit without finalizing, and the network library's destructors run after this handler.
    [[maybe_unused]] static const int once = std::atexit([] { the_device().helper.stop_minding_network(); });
}

std::vector<std::string> own_addresses(const Device& device) {
    std::vector<std::string> addresses;
    addresses.reserve(device.vcis.size());
    for (const auto& vci : device.vcis) {
        const BiasedGuard guard(vci->lock);
        addresses.push_back(vci->network->table.address(vci->network->worker));
    }
    return addresses;
}

// All ranks meet here, whether they need the network or not.
void start_network_together(Device& device) {
    if (device.directory.needs_network()) {
        start_netmod(device, device.directory.is_one_machine(), device.directory.size());
        device.directory.publish_network_addresses(own_addresses(device));
    }
    device.launcher.fence();
}

void report_paths(const Device& device) {
    const Directory& directory = device.directory;
    int local = 0;
    for (ProcessId process = 0; process < directory.size(); ++process)
        local += process != directory.rank() && directory.shares_memory_with(process) ? 1 : 0;
    const int remote = directory.size() - 1 - local;
    std::vector<std::string> paths;
    if (local > 0) paths.push_back(fmt::format("{} by shared memory", local));
    if (remote > 0) paths.push_back(fmt::format("{} by the {} netmod", remote, device.netmod.load()->name));
    log_line("node {}, CPUs {}; peers: {}; waits {}", directory.node_of(directory.rank()),
             fmt::join(allowed_cpus(), ","), paths.empty() ? "none" : fmt::to_string(fmt::join(paths, ", ")),
             directory.is_crowded() ? "yield at once, as ranks outnumber cores" : "spin first");
}

// A peer may still need this process's progress to finish a send, so nobody closes until all are done.
void leave_network_together(Device& device) {
    device.is_stopping = true;
    for (const auto& vci : device.vcis) vci->network->table.expect_disconnects(vci->network->worker);
    if (!device.directory.needs_network()) return;  // only the ranks that met other jobs are here
    device.launcher.start_fence();
    while (!device.launcher.fence_has_passed()) {
        pollfd answer{device.launcher.descriptor(), POLLIN, 0};
        if (!poll_everything(Activities::Runner::user)) ::poll(&answer, 1, 1);
    }
}

// Objects of an earlier session that the program has not freed may still point into these.
std::vector<Device*>& stopped_devices() {
    static auto& devices = *new std::vector<Device*>;
    return devices;
}

}  // namespace

Device::Device(pmi::Client& its_launcher)
    : launcher(its_launcher), directory(its_launcher), job(stable_hash(its_launcher.job_name())) {}

void start(ThreadLevel level) {
    netmod::check_choice();
    const bool has_threads = level == ThreadLevel::multiple;
    auto device = std::make_unique<Device>(pmi::client());
    set_log_rank(device->directory.rank());
    const int vcis = has_threads ? static_cast<int>(*settings().vcis) : 1;
    for (int index = 0; index < vcis; ++index) device->vcis.push_back(std::make_unique<Vci>(index));

    device->directory.prepare_machine();
    // Sends that wait in frames turn the locks on too. This must come before a netmod starts threads.
    if (has_threads || device->directory.needs_network()) BiasedLock::allow_favourites();
    start_network_together(*device);
    device->directory.join_machine(vcis);
    for (const auto& vci : device->vcis) vci->open_inbox(device->directory.machine());

    if (has_threads) device->helper.keep_locks_on();
    if (verbose()) report_paths(*device);
    if (running_device) stopped_devices().push_back(running_device);
    running_device = device.release();
    mind_network_if_needed(the_device());
    open_status_socket();
}

void stop() {
    Device& device = the_device();
    close_status_socket();
    device.helper.stop();
    device.junctions.leave_all();
    if (device.netmod) leave_network_together(device);
    device.directory.stop_watching();
    abandoned_requests().sweep();
    device.activities.clear();
    // The VCIs' pools stay, since a request that the user never completed may yet be released.
    for (const auto& vci : device.vcis) vci->close();
    device.junctions.clear();
    if (const netmod::Netmod* table = device.netmod.exchange(nullptr)) table->finalize();
}

void allow_sudden_exits() { the_device().ranks_may_exit_suddenly = true; }

// The receivers' helpers empty their sockets, so this waits long only for a socket of the application's.
void flush_before_exit() {
    constexpr Clock::duration patience = 1s;
    if (!netmod_keeps_sent_data(the_device())) return;
    for (const Clock::time_point start = Clock::now(); Clock::now() - start < patience;) {
        const bool had_room = !are_sockets_backed_up();
        if (poll_everything(Activities::Runner::user)) continue;
        if (had_room) return;
        std::this_thread::sleep_for(100us);
    }
}

void suspend() {
    Device& device = the_device();
    close_status_socket();
    device.helper.stop();
    if (device.netmod) leave_network_together(device);
    for (const auto& vci : device.vcis) {
        vci->network.reset();
        for (Peer* peer : vci->peers_of(0, own_job_size())) peer->forget_connection();
    }
    if (const netmod::Netmod* table = device.netmod.exchange(nullptr)) table->finalize();
    device.sleepers.close_alarms();
    device.directory.leave_machine();
}

void resume() {
    Device& device = the_device();
    device.launcher.attach();
    BiasedLock::allow_favourites();
    device.is_stopping = false;
    device.directory.prepare_machine();
    start_network_together(device);
    device.directory.rejoin_machine();
    device.helper.revive();
    mind_network_if_needed(device);
    open_status_socket();
}

std::vector<std::string> open_network(bool is_one_host, int processes) {
    Device& device = the_device();
    const std::lock_guard guard(device.netmod_start);
    if (!device.netmod) start_netmod(device, is_one_host, processes);
    mind_network_if_needed(device);
    if (device.netmod_keeps_to_loopback && !is_one_host)
        throw Error(ErrorClass::other,
                    "its netmod keeps to loopback, as METHANE_NODES or METHANE_SHM=off started it within one "
                    "machine, so it cannot reach another");
    return own_addresses(device);
}

void fail_job(std::string_view reason) {
    const SpareMemory spare;
    const diagnosis::CallSite place = diagnosis::current_call();  // the helper thread is in none
    const std::string what = fmt::format("{}{}{}", place.call, place.call.empty() ? "" : " failed: ", reason);
    diagnosis::wait_for_turn_to_fail(pmi::client());
    pmi::client().abort(1, diagnosis::failure_text(what, {}, place.call.empty() ? "" : place.site));
    __builtin_unreachable();
}

int own_job_size() { return the_device().directory.size(); }
ProcessId own_process() { return the_device().directory.rank(); }

ProcessName name_of(ProcessId process) {
    if (is_of_own_job(process)) return {the_device().job, process};
    return the_device().junctions.of(process).card_of(process).name();
}

std::string describe(ProcessId process) {
    return fmt::format("rank {}{}", name_of(process).rank,
                       is_of_own_job(process) ? "" : " of a connected job");
}

std::vector<ProcessId> aliases_of(ProcessId process) {
    if (!running_device || is_of_own_job(process)) return {};
    return the_device().junctions.aliases_of(process);
}

int node_of(ProcessId process) {
    if (is_of_own_job(process)) return the_device().directory.node_of(process);
    return the_device().junctions.of(process).node_of(process);
}

bool shares_memory_with(ProcessId process) {
    if (is_of_own_job(process)) return the_device().directory.shares_memory_with(process);
    return the_device().junctions.of(process).shares_memory_with(process);
}

int vci_count(ProcessId process) {
    if (is_of_own_job(process)) return the_device().directory.vci_count(process);
    return the_device().junctions.of(process).card_of(process).vcis;
}

std::string network_address(ProcessId process, int vci) {
    Device& device = the_device();
    if (!is_of_own_job(process)) {
        const Junction& junction = device.junctions.of(process);
        return junction.network_addresses[process - junction.first()][vci];
    }
    if (device.directory.needs_network()) return device.directory.network_address(process, vci);
    return device.junctions.network_address_in_own_job(process, vci);
}

Seat seat_in_junction(ProcessId process) {
    Junction& junction = the_device().junctions.of(process);
    const int index = junction.seat_of(process);
    return {junction.machine(), index, junction.kernel_copier(index)};
}

}  // namespace methane::device
