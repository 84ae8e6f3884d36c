// Runs a blocking call on its caller's stack.
#include "coll/device_call.hpp"

namespace methane::coll {
namespace {

class [[nodiscard]] InBlockingCall {
public:
    explicit InBlockingCall(CallLog& log) : log_(log) {}
    InBlockingCall(const InBlockingCall&) = delete;
    ~InBlockingCall() { log_.end_blocking_call(); }

private:
    CallLog& log_;
};

// In a blocking call, only an algorithm with branches suspends, or one whose team has been revoked.
void drive(DeviceCall& call, Task& task) {
    while (!task.done()) {
        bool is_dropped = false;
        device::wait_until(&call.team()->vci(), [&] {
            is_dropped = call.is_revoked() && call.can_be_dropped();
            return is_dropped || call.any_ready();
        });
        if (is_dropped) {
            task = Task();  // before the throw, during which scratch memory is not freed
            call.checker().log.revocation.abandon_call();
        }
        call.resume_ready();
    }
}

// All ranks have begun such a call when it ends, so what their earlier calls left behind has come by then.
template <typename Job>
constexpr bool hears_from_all = std::is_same_v<Job, Barrier> || std::is_same_v<Job, Allreduce> ||
                                std::is_same_v<Job, Allgather> || std::is_same_v<Job, Alltoall>;

template <typename Job>
[[gnu::noinline, gnu::flatten]] void run_row(const Choice* choice, TeamState& state, Among among,
                                             const CallId& id, const Job& job) {
    CallLog& log = state.log;
    const device::Purpose purpose(
        [&](device::Explanation& explanation) { explain(explanation, log.team, id); });
    if (log.revocation.is_revoked()) [[unlikely]]
        log.revocation.abandon_call();
    DeviceCall call(log, id, nullptr);
    const View view(call, state.ranks(among), among == Among::all ? tag_of(id) : state.next_local_tag());
    Task task = start_row(choice, state, view, job);
    if (!task.done()) [[unlikely]]
        drive(call, task);
    task.check();
    if (call.has_failed()) [[unlikely]]
        throw call.failure();

    const bool may_have_polled =
        call.has_received() || !includes(view.subteam().facts(), Fact::shared_memory);
    if (hears_from_all<Job> && among == Among::all && may_have_polled && log.judge_unreceived())
        log.revocation.abandon_call();
}

template <typename Job>
[[gnu::noinline]] void run_in_local_group(TeamState& state, const Job& job) {
    const Subteam& ranks = state.ranks(Among::local_group);
    const CallId id = id_in_local_group(signature_of(ranks, job, Form::blocking, Caller::library));
    run_row(nullptr, state, Among::local_group, id, job);
}

}  // namespace

template <typename Job>
void run(device::Team& team, const Job& job, Among among, Caller caller) {
    // Programs have several threads spawn, connect or open files on MPI_COMM_SELF at once, so those calls
    // keep off the team's state.
    if constexpr (!std::is_same_v<Job, NeighborExchange>) {
        if (caller == Caller::library && team.size() == 1 && !team.is_inter()) return run_on_one_rank(job);
    }
    TeamState& state = TeamState::of(team);
    state.poll_now_and_then();
    if (among == Among::local_group) [[unlikely]]
        return run_in_local_group(state, job);

    Subteam& ranks = state.ranks(Among::all);
    const CallId& id = state.log.begin_call(signature_of(ranks, job, Form::blocking, caller));
    const InBlockingCall in_call(state.log);
    const Attempt attempt = try_at_once(state, ranks, Form::blocking, job, id);
    if (!attempt.is_done) run_row(attempt.choice, state, Among::all, id, job);
}

#define METHANE_INSTANTIATE(Job) template void run(device::Team&, const Job&, Among, Caller);
METHANE_FOR_EACH_JOB(METHANE_INSTANTIATE)

}  // namespace methane::coll
