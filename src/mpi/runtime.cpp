#include "mpi/runtime.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/checking.hpp"
#include "base/descriptor.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/spare_memory.hpp"
#include "coll/collectives.hpp"
#include "device/progress.hpp"
#include "diagnosis/advice.hpp"
#include "diagnosis/inspection.hpp"
#include "diagnosis/spokesman.hpp"
#include "mpi/checking/leftovers.hpp"
#include "mpi/comm.hpp"
#include "mpi/comm_from_groups.hpp"
#include "mpi/dynamic/spawn.hpp"
#include "mpi/profiling.hpp"
#include "mpi/requests/buffered_sends.hpp"
#include "mpi/session_use.hpp"
#include "pmi/client.hpp"
#include "pmi/own_launcher.hpp"
#include "pmi/wire.hpp"
#include "rma/window.hpp"

namespace methane::runtime {
namespace {

struct State {
    std::mutex mutex;            // a session may be opened on any thread, at any level
    std::atomic<int> users = 0;  // the open sessions, and the world model
    bool has_had_session = false, has_stopped = false, stops_at_exit = false;
    bool has_left_launcher = false, is_paused = false;
    pid_t owner = 0;       // of the running device, or 0
    pid_t last_owner = 0;  // when the last user left; not a forked child, which inherits the exit handler
    ThreadLevel level = ThreadLevel::single, highest_level = ThreadLevel::single;
    ThreadLevel world_level = ThreadLevel::single;
    std::thread::id main_thread;
};

State& state() {
    static State& instance = *new State;
    return instance;
}

[[noreturn]] void end_job(int exit_code, std::string_view reason) {
    try {
        diagnosis::wait_for_turn_to_fail(pmi::client());
        pmi::client().abort(exit_code, reason);
    } catch (const std::exception&) {  // the launcher is out of reach
        log_line("{}", reason);
    }
    _exit(EXIT_FAILURE);
}

const char* library_path() {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&library_path), &library);
    return library.dli_fname;
}

void leave_launcher() {
    pmi::leave_own_launcher();
    if (!std::exchange(state().has_left_launcher, true)) pmi::client().finalize();
}

void rejoin_launcher() {
    if (!state().has_left_launcher) return;
    if (!pmi::client().can_rejoin())
        throw Error(
            ErrorClass::other,
            "this launcher does not take a rank back after MPI_Finalize; open the first session before "
            "MPI_Finalize, or use Methane's mpiexec");
    pmi::client().rejoin();
    state().has_left_launcher = false;
}

void start_rooms(ThreadLevel level, std::string_view procedure) try {
    prepare_for_lack_of_memory();
    fill_closed_standard_streams();
    if (level == ThreadLevel::multiple) concurrent_access = true;
    {
        const diagnosis::StartingLibraryThreads threads;  // libpmix has one
        set_log_rank(pmi::client().rank());
    }
    for (const std::string& complaint : load_settings()) pmi::client().warn(complaint);
    if (verbose()) log_line("library: {}", library_path());
    coll::open(level);
    profiling::open();
    device::start(level);
    coll::check_agreement();
    profiling::start();
    state().owner = getpid();
    state().level = level;
    state().highest_level = coll::highest_thread_level(level);
    state().main_thread = std::this_thread::get_id();
} catch (const std::exception& error) {
    // Without the host's name, so that a cause common to all ranks is shown once.
    const SpareMemory spare;
    end_job(EXIT_FAILURE, fmt::format("{} failed: {}", procedure, sentence_of(error)));
}

void stop_rooms() {
    profiling::report();
    end_outside_contacts();
    rma::close_leftover_windows();
    coll::close();
    device::stop();
    state().owner = 0;
    state().has_stopped = true;
}

// The barrier keeps this rank's messages moving for as long as any other may wait for them.
void stop_rooms_after_sessions() {
    rejoin_launcher();
    // Only the launcher can tell if a rank has left by _exit(), and it looks at its own fences.
    const bool may_miss_ranks = pmi::client().can_rejoin();
    if (may_miss_ranks) pmi::client().start_fence();
    coll::barrier(*meeting_team(device::whole_job(), "exit"));
    while (may_miss_ranks && !pmi::client().fence_has_passed()) {
        if (!device::poll(nullptr)) std::this_thread::yield();
    }
    if (const std::optional<Error> mismatch = coll::settle_all()) throw Error(*mismatch);
    if (is_checking) report_leftovers();
    stop_rooms();
}

void stop_at_exit() {
    const std::lock_guard guard(state().mutex);
    state().stops_at_exit = false;
    if (state().users > 0 || state().last_owner != getpid()) return;
    try {
        if (state().owner != 0) stop_rooms_after_sessions();
        leave_launcher();
    } catch (const std::exception& error) {
        end_job(EXIT_FAILURE, fmt::format("ending MPI after the last session failed: {}", error.what()));
    }
}

// Other launchers end the job without saying why. This runs after the exit handlers, and after the
// destructors of the libraries that use MPI, any of which may still finalize.
[[gnu::destructor]] void report_missing_finalize() {
    if (!is_running() || state().owner != getpid() || pmi::client().size() == 1) return;
    diagnosis::wait_for_turn_to_fail(pmi::client());
    if (pmi::client().reports_missing_finalize()) return;
    log_line("{}", diagnosis::failure_text("exited without calling MPI_Finalize",
                                           diagnosis::advice_on_missing_finalize));
    pmi::let_output_drain();
}

// These need the mutex.

void open_gate() {
    current_gate.store(profiling::is_on() ? Gate::profiled : Gate::open, std::memory_order_release);
}

ThreadLevel add_user(ThreadLevel level, std::string_view procedure) {
    if (state().is_paused) throw_not_running();
    rejoin_launcher();
    if (state().owner == 0) start_rooms(level, procedure);
    level = std::min(level, state().highest_level);
    if (level == ThreadLevel::multiple && state().level != level) device::admit_threads();
    state().level = std::max(state().level, level);
    ++state().users;
    open_gate();
    return level;
}

void remove_user(bool may_stop) {
    if (--state().users > 0) return;
    buffered::detach_all();
    current_gate.store(Gate::closed, std::memory_order_release);
    state().last_owner = state().owner;
    if (may_stop) stop_rooms();
    if (!may_stop && pmi::client().can_rejoin()) device::flush_before_exit();
    // Leaving makes even _exit() a proper end, but must wait if it would shut out a later session.
    if (pmi::client().can_rejoin() || (may_stop && !program_uses_sessions())) leave_launcher();
    if (may_stop && state().has_left_launcher) return;
    if (!std::exchange(state().stops_at_exit, true)) std::atexit(stop_at_exit);
}

// Collective over the job, and a barrier. It has a team of its own, as a mismatch may have revoked the
// world's.
bool has_any_rank_had_session() {
    std::unique_lock lock(state().mutex);
    const int here = state().has_had_session ? 1 : 0;
    lock.unlock();
    int anywhere = 0;
    const Ref<device::Team> team = meeting_team(Comm::world().team().members(), "finalize");
    team->label().set("communicator", Comm::world().name());
    coll::allreduce(*team, {&here, 1, &predefined_type(TypeId::int_)}, &anywhere, predefined_op(OpId::max));
    return anywhere != 0;
}

}  // namespace

void throw_not_running() {
    if (state().is_paused)
        throw Error(ErrorClass::other, "it was called between MPIX_Quiesce and MPIX_Resume");
    if (phase() == Phase::finalized) throw Error(ErrorClass::other, "it was called after MPI_Finalize");
    if (state().has_had_session)
        throw Error(ErrorClass::other, "it was called after the last MPI_Session_finalize");
    throw Error(ErrorClass::other, "it was called before MPI_Init or MPI_Session_init");
}

void initialize(ThreadLevel level) {
    const std::lock_guard guard(state().mutex);
    if (phase() == Phase::running) throw Error(ErrorClass::other, "MPI is initialized already");
    if (phase() == Phase::finalized)
        throw Error(ErrorClass::other, "MPI cannot start again after MPI_Finalize");
    state().world_level = add_user(level, "MPI_Init");
    state().main_thread = std::this_thread::get_id();

    Comm::world().set_team(make_ref<device::Team>(device::world_context, device::whole_job()));
    Comm::self().set_team(
        make_ref<device::Team>(device::self_context, device::ProcessMap(device::own_process(), 1)));
    if (ErrorHandler& initial = ErrorHandler::initial(); &initial != &ErrorHandler::errors_are_fatal()) {
        Comm::world().set_error_handler(initial);
        Comm::self().set_error_handler(initial);
    }
    try {
        connect_to_parent();
    } catch (const std::exception& error) {
        end_job(EXIT_FAILURE, fmt::format("MPI_Init could not connect to the parent job: {}", error.what()));
    }
    current_phase.store(Phase::running, std::memory_order_release);
}

void finalize(const std::function<void(const Error&)>& raise) {
    if (phase() != Phase::running)
        throw Error(
            ErrorClass::other, "it was called {}",
            phase() == Phase::finalized ? "twice" : "without MPI_Init; sessions end by MPI_Session_finalize");
    // Libraries clean up in these callbacks, and may still use all of MPI.
    for (Comm* comm : {&Comm::self(), &Comm::world()}) {
        comm->attributes().clear(*comm);
        buffered::detach(comm);
    }
    profiling::note_end();
    if (state().users == 1) buffered::detach_all();  // while the receivers still listen
    coll::note_finalize(Comm::world().team());
    const bool keeps_device = has_any_rank_had_session();
    if (keeps_device && pmi::client().can_rejoin()) device::allow_sudden_exits();
    // Sessions may go on with their communicators.
    if (const std::optional<Error> mismatch =
            keeps_device ? coll::settle(Comm::world().team()) : coll::settle_all())
        raise(*mismatch);
    if (is_checking && !keeps_device) report_leftovers();

    current_phase.store(Phase::finalized, std::memory_order_release);
    for (Comm* comm : {&Comm::self(), &Comm::world()}) {
        comm->set_team({});
        comm->set_error_handler(ErrorHandler::errors_are_fatal());
    }
    const std::lock_guard guard(state().mutex);
    remove_user(!keeps_device);
}

ThreadLevel open_session(std::optional<ThreadLevel> level) {
    const std::lock_guard guard(state().mutex);
    const ThreadLevel usual = state().owner != 0 ? state().level : ThreadLevel::multiple;
    const ThreadLevel provided = add_user(level.value_or(usual), "MPI_Session_init");
    state().has_had_session = true;
    if (pmi::client().can_rejoin()) device::allow_sudden_exits();
    return provided;
}

void close_session() {
    const std::lock_guard guard(state().mutex);
    if (state().users == 1) profiling::note_end();
    remove_user(false);
}

void pause(void (*release)()) try {
    const std::lock_guard guard(state().mutex);
    state().is_paused = true;
    current_gate.store(Gate::closed, std::memory_order_release);
    release();
} catch (const std::exception& error) {
    end_job(EXIT_FAILURE, fmt::format("MPIX_Quiesce failed: {}", error.what()));
}

void go_on(void (*rebuild)()) {
    const std::lock_guard guard(state().mutex);
    if (!std::exchange(state().is_paused, false))
        throw Error(ErrorClass::other, "it was called without MPIX_Quiesce");
    try {
        rebuild();
    } catch (const std::exception& error) {
        end_job(EXIT_FAILURE, fmt::format("MPIX_Resume failed: {}", error.what()));
    }
    state().owner = getpid();
    open_gate();
}

bool has_started() { return state().owner != 0 || state().has_stopped; }

ThreadLevel thread_level() { return phase() == Phase::running ? state().world_level : state().level; }

bool is_main_thread() { return std::this_thread::get_id() == state().main_thread; }

void abort_job(int exit_code, std::string_view what, std::string_view advice) {
    end_job(exit_code, diagnosis::failure_text(what, advice, diagnosis::current_call().site));
}

}  // namespace methane::runtime
