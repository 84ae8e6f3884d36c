// A job of two ranks for vcis_test.cpp, which looks below mpi.h. Each rank swaps messages on two
// communicators, and says how many VCIs and netmod workers carried them. The argument is a rank that runs
// without threads.
#include <fmt/core.h>

#include <array>
#include <set>
#include <thread>

#include "device/messaging.hpp"
#include "device/network_access.hpp"
#include "device/progress.hpp"
#include "mpi/comm_creation.hpp"
#include "mpi/runtime.hpp"
#include "pmi/client.hpp"

namespace methane {
namespace {

void swap_messages(Comm& comm, int mark) {
    const int peer = 1 - comm.rank();
    for (const Count bytes : {1, 20'000, 500'000}) {
        const std::string sent(bytes, static_cast<char>(mark + comm.rank()));
        std::string received(bytes, ' ');
        device::Status status;
        const device::RequestPtr send =
            device::start_send(comm.team(), bytes_at(sent.data(), bytes), {peer, 0});
        device::receive(comm.team(), bytes_at(received.data(), bytes), {peer, 0}, status);
        if (send) device::wait(*send);
        if (received != std::string(bytes, static_cast<char>(mark + peer)))
            runtime::abort_job(1, "wrong data");
    }
}

void run(bool has_threads) {
    const std::array comms{duplicate(Comm::world(), {}), duplicate(Comm::world(), {})};
    if (has_threads) {
        const std::jthread other([&] { swap_messages(*comms[0], 'a'); });
        swap_messages(*comms[1], 'x');
    } else {
        swap_messages(*comms[0], 'a');
        swap_messages(*comms[1], 'x');
    }
    std::set<const void*> vcis, busy_workers;
    for (const Ref<Comm>& comm : comms) {
        vcis.insert(&comm->team().vci());
        if (!device::active_netmod()) continue;
        const device::NetworkAccess network(comm->team());
        if (network.worker().counters.active_messages > 0) busy_workers.insert(&network.worker());
    }
    fmt::print("rank {}: {} VCIs, {} workers\n", Comm::world().rank(), vcis.size(), busy_workers.size());
}

}  // namespace
}  // namespace methane

int main(int argc, char** argv) {
    using namespace methane;
    const bool has_threads = argc < 2 || argv[1] != std::to_string(pmi::client().rank());
    runtime::initialize(has_threads ? ThreadLevel::multiple : ThreadLevel::single);
    run(has_threads);
    runtime::finalize();
}
