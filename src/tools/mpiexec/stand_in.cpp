#include "tools/mpiexec/stand_in.hpp"

#include <algorithm>
#include <thread>

#include "base/clock.hpp"
#include "base/task_status.hpp"
#include "pmi/traces.hpp"
#include "pmi/wire.hpp"
#include "pmi/wire_client.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {
namespace {

// False if a signal came first.
bool pass_fence(pmi::Client& launcher, const Signals& signals) {
    launcher.start_fence();
    for (Poller poller; !launcher.fence_has_passed(); poller.wait()) {
        while (const std::optional<int> number = signals.next())
            if (asks_to_stop(*number)) return false;
        poller.when_readable(launcher.descriptor(), [] {});
        poller.when_readable(signals.descriptor(), [] {});
    }
    return true;
}

bool is_absent(pmi::Client& launcher, int rank) try {
    launcher.get(rank, pmi::absence_key);
    return true;
} catch (const Error&) {
    return false;
}

}  // namespace

StandIn::StandIn(int socket, int rank, int size) : socket_(socket), rank_(rank), size_(size) {
    pmi::leave_stage_on(socket_, pmi::Stage::started);
}

void StandIn::wait_for_heirs() const {
    if (stage() != pmi::Stage::started) return;
    const auto is_heir = [this](int child) { return pmi::holds_socket(child, socket_); };
    while (std::ranges::any_of(children_of(getpid()), is_heir)) std::this_thread::sleep_for(20ms);
}

// It takes the rank's place in the fence of MPI_Init. If some ranks are absent but not all, then one of those
// is followed by a rank that is there.
bool StandIn::is_awaited(const Signals& signals) const try {
    const std::unique_ptr<pmi::Client> launcher =
        pmi::connect_to_launcher(own_copy_of_socket(), rank_, size_);
    launcher->put(pmi::absence_key, "");
    if (pass_fence(*launcher, signals) && !is_absent(*launcher, (rank_ + 1) % size_)) return true;
    launcher->finalize();
    return false;
} catch (const Error&) {  // the program had another MPI, and the launcher has hung up on it
    return false;
}

void StandIn::end_job(int exit_status) const {
    const pmi::Channel channel(own_copy_of_socket());
    channel.send(pmi::abort_command(exit_status));
    channel.wait_to_be_ended();
}

Descriptor StandIn::own_copy_of_socket() const { return {dup(socket_), "use the launcher's socket"}; }

}  // namespace methane::mpiexec
