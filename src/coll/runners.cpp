// Runs an algorithm on the device, as a blocking, nonblocking or persistent call.
#include <algorithm>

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
    DeviceCall(Form form, device::Team& team, device::Activity* observer)
        : Call(form, &team), observer_(observer) {}

    Transfer post_send(const ConstBuffer& data, device::Address to, device::SendMode mode) final {
        return device::start_send(*team(), data, to, mode, observer_);
    }
    Transfer post_receive(const Buffer& buffer, device::Address from) final {
        return device::start_receive(*team(), buffer, from, observer_);
    }
    Transfer receive_next(const Buffer& buffer, device::Address from) final {
        if (!waits_in_place()) return post_receive(buffer, from);
        try {
            device::Status status;
            device::receive(*team(), buffer, from, status);
        } catch (const Error& error) {
            fail(error);
        }
        return nullptr;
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

private:
    device::Activity* observer_;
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

// In a blocking call, only an algorithm with branches suspends.
void drive(Call& call, const Task& task) {
    while (!task.done()) {
        device::wait_until(&call.team()->vci(), [&] { return call.any_ready(); });
        call.resume_ready();
    }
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
          state_(TeamState::of(team)),
          ranks_(&state_.ranks(among)),
          form_(form),
          tag_(state_.next_tag(form, among)),
          observer_(observer) {}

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
    int tag_;
    Ref<device::Activity> observer_;
};

// One run of an operation. It is an object apart, since the request may be freed or started again the moment
// it is done, while progress still holds this.
class Round final : public device::Activity, public Pooled {
public:
    explicit Round(Operation& operation)
        : operation_(operation),
          call_(operation.form_, *operation.team_, this),
          runs_user_code_(operation.runs_user_code_) {
        if (operation.form_ == Form::persistent) return;
        operation.state_.turns.join(place_);
        call_.take_turn(operation.state_.turns, place_.ticket);
    }

private:
    State advance() noexcept override {
        try {
            if (!std::exchange(started_, true))
                task_ = operation_.start_algorithm(operation_.state_,
                                                   View(call_, *operation_.ranks_, operation_.tag_));
            const bool moved = !task_.done() && call_.resume_ready();
            if (!task_.done())
                return !call_.is_polling() ? State::blocked : moved ? State::working : State::polling;
            task_.check();
        } catch (const Error& error) {
            give_up(error);
        } catch (const std::exception& error) {
            give_up(Error(ErrorClass::other, "a collective failed: {}", error.what()));
        }
        finish();
        return State::finished;
    }
    bool runs_user_code() const override { return runs_user_code_; }

    // Messages that the algorithm left behind may still wake this.
    void give_up(const Error& error) {
        call_.fail(error);
        retain();
    }

    void finish() {
        task_ = Task();
        if (operation_.form_ != Form::persistent) operation_.state_.turns.leave(place_);
        if (call_.error()) operation_.set_error(*call_.error());
        const Ref<device::Activity> observer = std::move(operation_.observer_);
        operation_.set_done();
        if (observer) observer->wake();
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
        const Choice* choice = choose(team(), state, view.subteam(), view.call().form(), job_);
        return choice ? choice->start(view, job_) : Task();
    }

    void explain(device::Explanation& explanation) const override {
        coll::explain(explanation, team(), form(), job_);
    }

    Job job_;
    JobStorage storage_;
};

template <typename Job>
[[gnu::noinline]] void run_to_end(const Choice& choice, device::Team& team, Subteam& ranks, int tag,
                                  const Job& job) {
    const TeamState& state = TeamState::of(team);
    DeviceCall call(Form::blocking, team, nullptr);
    call.take_turn(state.turns, state.turns.next_ticket());
    const Task task = choice.start(View(call, ranks, tag), job);
    if (!task.done()) [[unlikely]]
        drive(call, task);
    task.check();
    if (call.error()) [[unlikely]]
        throw *call.error();
}

}  // namespace

template <typename Job>
[[gnu::flatten]] void run(device::Team& team, const Job& job, Among among) {
    const device::Purpose purpose(
        [&](device::Explanation& explanation) { explain(explanation, team, Form::blocking, job); });
    TeamState& state = TeamState::of(team);
    state.poll_now_and_then();
    Subteam& ranks = state.ranks(among);
    const int tag = state.next_tag(Form::blocking, among);
    const Choice* choice = choose(team, state, ranks, Form::blocking, job);
    if (!choice || (state.turns.is_idle() && choice->try_shortcut(ranks, job))) return;
    run_to_end(*choice, team, ranks, tag, job);
}

template <typename Job>
device::RequestPtr start(device::Team& team, const Job& job, Among among, device::Activity* observer) {
    auto operation = std::make_unique<OperationOf<Job>>(team, job, Form::nonblocking, among, observer);
    operation->begin_round();
    return device::RequestPtr(operation.release());
}

template <typename Job>
device::RequestPtr prepare(device::Team& team, const Job& job, const Hints& hints) {
    auto operation = std::make_unique<OperationOf<Job>>(team, job, Form::persistent, Among::all, nullptr);
    operation->make_persistent(hints);
    return device::RequestPtr(operation.release());
}

// C++ has no loop over types that instantiates templates for other files.
#define METHANE_RUNNERS_FOR(Job)                                                            \
    template void run(device::Team&, const Job&, Among);                                    \
    template device::RequestPtr start(device::Team&, const Job&, Among, device::Activity*); \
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
