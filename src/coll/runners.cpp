// Runs an algorithm on the device, as a blocking, nonblocking or persistent call.
#include <algorithm>
#include <mutex>

#include "base/spare_memory.hpp"
#include "coll/agreement/vetting.hpp"
#include "coll/algorithm.hpp"
#include "coll/explanation.hpp"
#include "coll/job_storage.hpp"
#include "coll/selection/policy.hpp"
#include "coll/statistics.hpp"
#include "coll/team_state.hpp"

namespace methane::coll {
namespace {

class DeviceCall : public Call {
public:
    DeviceCall(Ledger& ledger, const Stamp& stamp, CallNumber number, device::Activity* observer)
        : Call(stamp.signature.form, &ledger.team), own_witness_(ledger, stamp, number), observer_(observer) {
        witness_ = &own_witness_;
        revocation_ = &ledger.revocation();
    }

    Transfer post_send(const ConstBuffer& data, device::Address to, device::SendMode mode) final {
        return device::start_labelled_send(*team(), data, to, mode, observer_, own_witness_.label_for(data));
    }
    Transfer post_receive(const Buffer& buffer, device::Address from) final {
        has_received_ = true;
        return device::start_inspected_receive(*team(), buffer, from, observer_, own_witness_);
    }
    device::Landing open_landing(std::span<std::byte> memory, device::Address writer) final {
        return {*team(), team()->peers(writer.lane)[writer.rank], memory};
    }
    std::optional<Transfer> post_put(std::span<const std::byte> data, device::Address to,
                                     const device::Landing::Key& key) final {
        return device::start_put(*team(), data, team()->peers(to.lane)[to.rank], key, observer_);
    }

    void take_turn(const Turns& turns, std::uint64_t ticket) {
        now_serving_ = &turns.now_serving();
        ticket_ = ticket;
    }

    bool has_received() const { return has_received_; }
    // For a revoked team: whether the coroutines and their memory can go.
    bool can_be_dropped() { return own_witness_.ledger.withdraw() && !is_held_by_netmod(); }
    bool has_failed() const { return own_witness_.has_failed() || error(); }
    // A mismatch is the cause of whatever else went wrong.
    Error failure() const {
        if (is_revoked()) return own_witness_.ledger.error();
        return own_witness_.has_failed() ? own_witness_.error() : *error();
    }

private:
    Witness own_witness_;
    device::Activity* observer_;
    bool has_received_ = false;
};

// A call inside a local group has a stamp and a tag, but no number.
struct Identity {
    Identity(TeamState& state, Among among, const CallSignature& signature)
        : stamp(among == Among::all ? state.ledger.enter(signature) : Stamp(signature)),
          number(among == Among::all ? state.ledger.next() : Mismatch::unknown_number),
          tag(among == Among::all ? tags::make(static_cast<int>(signature.form), number)
                                  : state.next_local_tag()) {
        if (among == Among::all) state.ledger.begin(false);
    }

    Stamp stamp;
    CallNumber number;
    int tag;
};

class [[nodiscard]] InBlockingCall {
public:
    explicit InBlockingCall(Ledger& ledger) : ledger_(ledger) { ledger.begin(true); }
    InBlockingCall(const InBlockingCall&) = delete;
    ~InBlockingCall() { ledger_.end_blocking_call(); }

private:
    Ledger& ledger_;
};

// Null if there is nothing to do.
template <typename Job>
const Choice* choose(const device::Team& team, TeamState& state, Subteam& ranks, Form form, const Job& job) {
    const Shape shape = shape_of(ranks, form, job);
    const Choice& choice = ranks.choose(shape, false);
    state.last_choice = &choice;
    note_choice(team.context(), shape, choice);
    return shape.bytes == 0 && choice.skips_empty ? nullptr : &choice;
}

template <typename Job>
Task vet_and_start(TeamState& state, View view, const Job& given) {
    const Job job = vetted(view.call().witness(), view.subteam(), given);
    const Choice* choice = choose(state.ledger.team, state, view.subteam(), view.call().form(), job);
    return choice ? choice->start(view, job) : Task();
}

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
            call.witness().ledger.abandon_call();
        }
        call.resume_ready();
    }
}

void conclude(DeviceCall& call, Task&& task) {
    if (!task.done()) [[unlikely]]
        drive(call, task);
    task.check();
    if (call.has_failed()) [[unlikely]]
        throw call.failure();
}

// Messages that an algorithm left behind may still wake its activity.
void keep_for_good(device::Activity& activity) {
    static std::mutex mutex;
    static auto* const kept = new std::vector<Ref<device::Activity>>;
    const std::lock_guard guard(mutex);
    kept->emplace_back(&activity);
}

template <typename Job>
bool calls_user_code(const Job& job) {
    static const bool has_plugins = std::any_of(modules().begin(), modules().end(),
                                                [](const Module& module) { return module.runs_user_code; });
    if constexpr (requires { job.op; }) {
        if (job.op->is_user_defined()) return true;
    }
    return has_plugins;
}

// The request of a nonblocking or persistent call.
class Operation : public device::Request, public Pooled {
public:
    Operation(device::Team& team, Form form, Among among, device::Activity* observer)
        : Request(&team.vci()),
          team_(&team),
          state_(form == Form::nonblocking ? TeamState::of(team).for_nonblocking_calls()
                                           : TeamState::of(team)),
          ranks_(&state_.ranks(among)),
          form_(form),
          observer_(observer) {}

    // Gives it its place among the team's calls.
    template <typename Job>
    [[gnu::flatten]] void enter(const Job& job, Among among, Caller caller) {
        if (form_ == Form::nonblocking) state_.ledger.start_nonblocking_call();
        identity_.emplace(state_, among, signature_of(*ranks_, job, form_, caller));
    }
    void begin_round();

    // Persistent calls start in any order, so each has ranks of its own, with their own module states.
    void make_persistent(const Hints& hints) {
        own_ranks_ = ranks_->twin();
        ranks_ = own_ranks_.get();
        if (!hints.empty()) ranks_->set_policy(ranks_->policy().with(hints));
        set_done();
    }

    void start() final {
        if (form_ != Form::persistent) return Request::start();
        set_pending();
        state_.ledger.begin_round(identity_->number);
        begin_round();
    }
    void cancel() final { throw Error(ErrorClass::request, "a collective operation cannot be cancelled"); }

protected:
    virtual Task start_algorithm(TeamState& state, View view) = 0;

    const device::Team& team() const { return *team_; }
    Form form() const { return form_; }

    bool runs_user_code_ = false;

private:
    friend class Round;

    Ref<device::Team> team_;
    TeamState& state_;
    Subteam* ranks_;
    std::unique_ptr<Subteam> own_ranks_;
    Form form_;
    std::optional<Identity> identity_;
    Ref<device::Activity> observer_;
};

// One run of an operation. It is an object apart, since the request may be freed or started again the moment
// it is done, while progress still holds this.
class Round final : public device::Activity, public Pooled {
public:
    explicit Round(Operation& operation)
        : operation_(operation),
          call_(operation.state_.ledger, operation.identity_->stamp, operation.identity_->number, this),
          runs_user_code_(operation.runs_user_code_) {
        if (operation.form_ == Form::persistent) return;
        operation.state_.turns.join(place_);
        call_.take_turn(operation.state_.turns, place_.ticket);
    }

private:
    State advance() noexcept override {
        try {
            if (!std::exchange(started_, true)) {
                if (call_.is_revoked()) return finish(operation_.state_.ledger.error());
                task_ = operation_.start_algorithm(
                    operation_.state_, View(call_, *operation_.ranks_, operation_.identity_->tag));
            }
            const bool moved = !task_.done() && call_.resume_ready();
            if (!task_.done() && call_.is_revoked())
                return call_.can_be_dropped() ? give_up(operation_.state_.ledger.error()) : State::polling;
            if (!task_.done())
                return !call_.is_polling() ? State::blocked : moved ? State::working : State::polling;
            task_.check();
        } catch (const Error& error) {
            return give_up(error);
        } catch (const std::bad_alloc&) {
            const SpareMemory spare;
            return give_up(Error(ErrorClass::no_mem, "a collective ran out of memory"));
        } catch (const std::exception& error) {
            return give_up(Error(ErrorClass::other, "a collective failed: {}", error.what()));
        }
        return finish(call_.has_failed() ? std::optional(call_.failure()) : std::nullopt);
    }
    bool runs_user_code() const override { return runs_user_code_; }

    State give_up(const Error& error) {
        keep_for_good(*this);
        return finish(error);
    }

    State finish(const std::optional<Error>& error) {
        task_ = Task();
        if (operation_.form_ == Form::persistent) {
            operation_.state_.ledger.end_round();
        } else {
            operation_.state_.turns.leave(place_);
        }
        if (error) operation_.set_error(*error);
        const Ref<device::Activity> observer = std::move(operation_.observer_);
        operation_.set_done();
        if (observer) observer->wake();
        return State::finished;
    }

    Operation& operation_;
    DeviceCall call_;
    Turns::Place place_{this};
    Task task_;
    bool started_ = false, runs_user_code_;
};

void Operation::begin_round() {
    if (!observer_) state_.poll_now_and_then();  // an observer may be starting this from within progress
    device::launch(make_ref<Round>(*this));
}

template <typename Job>
class OperationOf final : public Operation {
public:
    OperationOf(device::Team& team, const Job& job, Form form, Among among, device::Activity* observer)
        : Operation(team, form, among, observer), job_(job) {
        storage_.adopt(job_, team.size(), among == Among::all ? team.peers().size() : team.size());
        runs_user_code_ = calls_user_code(job);
    }

private:
    Task start_algorithm(TeamState& state, View view) override {
        if (needs_vetting(view.subteam(), job_)) [[unlikely]]
            return vet_and_start(state, view, job_);
        const Choice* choice = choose(state.ledger.team, state, view.subteam(), view.call().form(), job_);
        return choice ? choice->start(view, job_) : Task();
    }

    void explain(device::Explanation& explanation) const override {
        coll::explain(explanation, team(), form(), job_);
    }

    Job job_;
    JobStorage storage_;
};

// With no choice, the job has yet to be vetted. Returns whether messages came.
template <typename Job>
[[gnu::noinline]] bool run_to_end(const Choice* choice, TeamState& state, Subteam& ranks, const Stamp& stamp,
                                  CallNumber number, int tag, const Job& job) {
    if (state.ledger.is_revoked()) [[unlikely]]
        state.ledger.abandon_call();
    DeviceCall call(state.ledger, stamp, number, nullptr);
    const View view(call, ranks, tag);
    conclude(call, choice ? choice->start(view, job) : vet_and_start(state, view, job));
    return call.has_received() || !includes(ranks.facts(), Fact::shared_memory);
}

template <typename Job>
[[gnu::noinline]] void run_in_local_group(TeamState& state, const Job& job) {
    Subteam& ranks = state.ranks(Among::local_group);
    const Identity call(state, Among::local_group, signature_of(ranks, job, Form::blocking, Caller::library));
    run_to_end(nullptr, state, ranks, call.stamp, call.number, call.tag, job);
}

// All ranks have begun such a call when it ends, so what their earlier calls left behind has come by then.
template <typename Job>
constexpr bool hears_from_all = std::is_same_v<Job, Barrier> || std::is_same_v<Job, Allreduce> ||
                                std::is_same_v<Job, Allgather> || std::is_same_v<Job, Alltoall>;

}  // namespace

template <typename Job>
[[gnu::flatten]] void run(device::Team& team, const Job& job, Among among, Caller caller) {
    const device::Purpose purpose(
        [&](device::Explanation& explanation) { explain(explanation, team, Form::blocking, job); });
    TeamState& state = TeamState::of(team);
    state.poll_now_and_then();
    if (among == Among::local_group) [[unlikely]]
        return run_in_local_group(state, job);

    Subteam& ranks = state.ranks(Among::all);
    Ledger& ledger = state.ledger;
    const CallNumber number = ledger.next();
    const Stamp& stamp = ledger.enter(signature_of(ranks, job, Form::blocking, caller));
    const InBlockingCall in_call(ledger);
    const Choice* choice = nullptr;
    if (!needs_vetting(ranks, job) && !ledger.is_revoked()) [[likely]] {
        choice = choose(state.ledger.team, state, ranks, Form::blocking, job);
        if (!choice || choice->try_shortcut(ranks, job)) return;
    }
    const int tag = tags::make(static_cast<int>(Form::blocking), number);
    if (run_to_end(choice, state, ranks, stamp, number, tag, job) && hears_from_all<Job> &&
        ledger.look_around())
        ledger.abandon_call();
}

template <typename Job>
device::RequestPtr start(device::Team& team, const Job& job, Among among, device::Activity* observer,
                         Caller caller) {
    auto operation = std::make_unique<OperationOf<Job>>(team, job, Form::nonblocking, among, observer);
    operation->enter(job, among, caller);
    operation->begin_round();
    return device::RequestPtr(operation.release());
}

template <typename Job>
device::RequestPtr prepare(device::Team& team, const Job& job, const Hints& hints) {
    auto operation = std::make_unique<OperationOf<Job>>(team, job, Form::persistent, Among::all, nullptr);
    operation->make_persistent(hints);
    operation->enter(job, Among::all, Caller::program);
    return device::RequestPtr(operation.release());
}

// C++ has no loop over types that instantiates templates for other files.
#define METHANE_RUNNERS_FOR(Job)                                                                    \
    template void run(device::Team&, const Job&, Among, Caller);                                    \
    template device::RequestPtr start(device::Team&, const Job&, Among, device::Activity*, Caller); \
    template device::RequestPtr prepare(device::Team&, const Job&, const Hints&)

METHANE_RUNNERS_FOR(Barrier);
METHANE_RUNNERS_FOR(Bcast);
METHANE_RUNNERS_FOR(Gather);
METHANE_RUNNERS_FOR(Scatter);
METHANE_RUNNERS_FOR(Allgather);
METHANE_RUNNERS_FOR(Alltoall);
METHANE_RUNNERS_FOR(Reduce);
METHANE_RUNNERS_FOR(Allreduce);
METHANE_RUNNERS_FOR(ReduceScatter);
METHANE_RUNNERS_FOR(Scan);
METHANE_RUNNERS_FOR(NeighborExchange);

}  // namespace methane::coll
