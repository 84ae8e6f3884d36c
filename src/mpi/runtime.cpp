#include "mpi/runtime.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "base/log.hpp"
#include "base/settings.hpp"
#include "coll/collectives.hpp"
#include "mpi/buffered_sends.hpp"
#include "mpi/comm.hpp"
#include "pmi/client.hpp"
#include "rma/window.hpp"

namespace methane::runtime {
namespace {

ThreadLevel provided_level = ThreadLevel::single;
std::thread::id main_thread;

void start_rooms(ThreadLevel level) {
    set_log_rank(pmi::client().rank());
    for (const std::string& complaint : load_settings()) pmi::client().warn(complaint);
    coll::open(level);
    device::start(level);

    const device::Job job = device::own_job();
    Comm::world().set_team(
        make_ref<device::Team>(device::world_context, device::ProcessMap(job.first, job.size)));
    Comm::self().set_team(
        make_ref<device::Team>(device::self_context, device::ProcessMap(device::own_process(), 1)));
    coll::check_agreement();
}

[[noreturn]] void end_job(int exit_code, std::string_view reason) {
    try {
        pmi::client().abort(exit_code, reason);
    } catch (const std::exception&) {  // the launcher is out of reach
        log_line("{}", reason);
    }
    _exit(EXIT_FAILURE);
}

}  // namespace

void throw_not_running() {
    if (phase() == Phase::before_init) throw Error(ErrorClass::other, "it was called before MPI_Init");
    throw Error(ErrorClass::other, "it was called after MPI_Finalize");
}

void initialize(ThreadLevel level) {
    if (is_running()) throw Error(ErrorClass::other, "MPI is initialized already");
    if (phase() == Phase::finalized)
        throw Error(ErrorClass::other, "MPI cannot start again after MPI_Finalize");
    provided_level = level;
    main_thread = std::this_thread::get_id();
    if (level == ThreadLevel::multiple) concurrent_access = true;
    try {
        start_rooms(level);
    } catch (const std::exception& error) {
        // Without the host's name, so that a cause common to all ranks is shown once.
        end_job(EXIT_FAILURE, fmt::format("MPI_Init failed: {}", error.what()));
    }
    current_phase.store(Phase::running, std::memory_order_release);
}

void finalize() {
    // Libraries clean up in these callbacks, and may still use all of MPI.
    for (Comm* comm : {&Comm::self(), &Comm::world()}) comm->attributes().clear(*comm);
    buffered::detach_all();
    coll::barrier(Comm::world().team());

    current_phase.store(Phase::finalized, std::memory_order_release);
    for (Comm* comm : {&Comm::self(), &Comm::world()}) {
        comm->set_team({});
        comm->set_error_handler(ErrorHandler::errors_are_fatal());
    }
    rma::close_leftover_windows();
    coll::close();
    device::stop();
    pmi::client().finalize();
}

ThreadLevel thread_level() { return provided_level; }

bool is_main_thread() { return std::this_thread::get_id() == main_thread; }

void abort_job(int exit_code, std::string_view what) {
    end_job(exit_code, fmt::format("{} (on {})", what, host_name()));
}

std::string host_name() {
    utsname system{};
    uname(&system);
    return system.nodename;
}

}  // namespace methane::runtime
