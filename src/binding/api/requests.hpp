// Waiting for, testing, starting and freeing requests.
//
// These are templates over the ABI's views of handles and statuses (Requests and Statuses in binding/c), so
// that no array is copied. Through a view that does not retire requests, a test is MPI_Request_get_status.
#pragma once

#include <memory>
#include <optional>

#include "binding/api/arguments.hpp"
#include "binding/api/directed_error.hpp"
#include "device/explanation.hpp"
#include "device/progress.hpp"
#include "mpi/requests/generalized_request.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane::api {

inline constexpr int success = 0;  // MPI_SUCCESS in every ABI

template <typename Condition>
bool poll_and_check(device::Vci* vci, Condition&& ready) {
    if (device::poll(vci) && ready()) return true;
    device::came_up_empty();
    return false;
}

// The progress that a test or a probe makes: none if `ready` holds already.
template <typename Condition>
bool poll_once(device::Vci* vci, Condition&& ready) {
    return ready() || poll_and_check(vci, ready);
}

// Looking through an array this long takes as much time as many polls.
inline constexpr int long_array = 256;
// Polls for no longer than such a look takes, so that the next one finds more. It stops soon after the news
// dry up, and unless it `waits`, at once if there are none.
void poll_before_look(int request_count, bool waits);

// How a request that is done ended. A retired one has had its last callback.
struct Outcome {
    device::Status status;
    std::optional<DirectedError> error;
};
Outcome conclude(UserRequest& request, bool retire);

// The failures of a call that completes several requests, which it reports as MPI_ERR_IN_STATUS.
class Failures {
public:
    // Returns the code for the request's status.
    int add(int index, const DirectedError& error);
    void throw_if_any() const {
        if (count_ > 0) throw_summary();
    }

private:
    [[noreturn]] void throw_summary() const;

    int count_ = 0;
    int first_index_ = 0;
    std::unique_ptr<DirectedError> first_;
};

// The requests and statuses of one wait or test.
template <typename Requests, typename Statuses>
class Completion {
public:
    enum class State { inactive, pending, done };

    Completion(int count, const Requests& requests, const Statuses& statuses, int status_count)
        : count_(count), requests_(requests), statuses_(statuses) {
        requests.require(count);
        statuses.require(status_count);
    }

    [[gnu::always_inline]] State state(int index) const {
        if (requests_.is_null(index)) return State::inactive;
        if (requests_.is_finished(index)) return State::done;
        const UserRequest& request = requests_[index];
        if (!request.is_active()) return State::inactive;
        return request.done() ? State::done : State::pending;
    }

    // Where to look first for progress on a pending request.
    device::Vci* vci(int index) const { return requests_[index].vci(); }

    // These keep to the VCI of the pending requests, if they all have the same, and so out of other threads'
    // way.
    template <typename Condition>
    bool poll_once(Condition&& ready) const {
        if (count_ < long_array) return ready() || poll_and_check(common_vci(), ready);
        poll_before_look(count_, false);
        if (ready()) return true;
        device::came_up_empty();
        return false;
    }
    template <typename Condition>
    void wait_until(Condition&& ready) const {
        if (count_ >= long_array) poll_before_look(count_, false);
        if (ready()) return;
        const device::Purpose purpose([this](device::Explanation& explanation) {
            explanation.begin_alternatives();
            for (int index = 0; (index = next(State::pending, index)) < count_; ++index)
                requests_[index].explain(explanation);
            explanation.end_alternatives();
        });
        device::Waiter waiter(common_vci());
        do {
            waiter.step();
            if (count_ >= long_array) poll_before_look(count_, true);
        } while (!ready());
    }

    // The first request in that state from `index` on, or the count if there is none.
    int next(State wanted, int index = 0) const {
        while ((index = requests_.skip_nulls(index, count_)) < count_ && state(index) != wanted) ++index;
        return index;
    }

    // Whether a request is done, which `index` then names, or none is active, so that it is `undefined`.
    bool find_any(int& index) const {
        const int done = next(State::done);
        index = done < count_ ? done : undefined;
        return done < count_ || !any_active();
    }

    // Waits for a request, fills in the status at `place`, and retires the request. Passes any error to
    // `fail`.
    template <typename Fail>
    [[gnu::always_inline]] void complete(int index, int place, Fail&& fail) const {
        if (requests_.is_finished(index)) {
            requests_.forget(index);
            return statuses_.set(place, {});
        }
        if (requests_.is_null(index)) return set_empty(place);
        UserRequest& request = requests_[index];
        const device::Request* operation = request.operation();
        if (operation && !request.behavior()) [[likely]] {
            if (!operation->done()) device::wait(*operation);  // most are done, and skip the call
            if (!operation->error()) [[likely]] {
                statuses_.set(place, operation->status());
                if (Requests::retires) requests_.destroy(index);
                return;
            }
        }
        if (const std::optional<DirectedError> error = complete_unusual(request, index, place)) fail(*error);
    }

    // For the calls with one status, which return a request's error as their own.
    [[gnu::always_inline]] void complete_alone(int index) const {
        if (index == undefined) return set_empty(0);
        complete(index, 0, [](const DirectedError& error) { throw error; });
    }

    [[gnu::always_inline]] void complete_among_others(int index, int place, Failures& failures) const {
        statuses_.set_error(place, success);
        complete(index, place,
                 [&](const DirectedError& error) { statuses_.set_error(place, failures.add(index, error)); });
    }

    [[gnu::always_inline]] void complete_all() const {
        Failures failures;
        for (int index = 0; index < count_; ++index) complete_among_others(index, index, failures);
        failures.throw_if_any();
    }

    // Completes those that are done, starting with `first`, and lists them. Sets `completed` even if it
    // throws.
    void complete_some(int first, int* indices, int& completed) const {
        completed = first == undefined ? undefined : 0;
        if (first == undefined) return;
        Failures failures;
        for (int index = first; index < count_; index = next(State::done, index + 1)) {
            indices[completed] = index;
            complete_among_others(index, completed++, failures);
        }
        failures.throw_if_any();
    }

private:
    bool any_active() const {
        int index = 0;
        while ((index = requests_.skip_nulls(index, count_)) < count_ && state(index) == State::inactive)
            ++index;
        return index < count_;
    }

    device::Vci* common_vci() const {
        if (!is_concurrent()) return nullptr;
        device::Vci* common = nullptr;
        for (int index = 0; (index = next(State::pending, index)) < count_; ++index) {
            if (!vci(index) || (common && vci(index) != common)) return nullptr;
            common = vci(index);
        }
        return common;
    }

    void set_empty(int place) const {
        statuses_.set(place, {});
        statuses_.set_error(place, success);
    }

    [[gnu::noinline]] std::optional<DirectedError> complete_unusual(UserRequest& request, int index,
                                                                    int place) const {
        if (!request.is_active()) {
            set_empty(place);
            return std::nullopt;
        }
        if (!request.done()) {
            const device::Purpose purpose(
                [&](device::Explanation& explanation) { request.explain(explanation); });
            device::wait_until(request.vci(), [&] { return request.done(); });
        }
        Outcome outcome = conclude(request, Requests::retires);
        statuses_.set(place, outcome.status);
        if (Requests::retires && !request.is_persistent()) requests_.destroy(index);
        return std::move(outcome.error);
    }

    int count_;
    // Copies would be read back wider than they were written, which stalls.
    const Requests& requests_;
    const Statuses& statuses_;
};

void wait(const auto& request, const auto& status) { Completion(1, request, status, 1).complete_alone(0); }

void waitall(int count, const auto& requests, const auto& statuses) {
    Completion(count, requests, statuses, count).complete_all();
}

void waitany(int count, const auto& requests, int& index, const auto& status) {
    const Completion completion(count, requests, status, 1);
    completion.wait_until([&] { return completion.find_any(index); });
    completion.complete_alone(index);
}

void waitsome(int count, const auto& requests, int& completed, int* indices, const auto& statuses) {
    const Completion completion(count, requests, statuses, count);
    require_array(indices, count, "indices");
    int first = undefined;
    completion.wait_until([&] { return completion.find_any(first); });
    completion.complete_some(first, indices, completed);
}

[[gnu::always_inline]] inline void test(const auto& request, bool& flag, const auto& status) {
    const Completion completion(1, request, status, 1);
    const auto is_over = [&] { return completion.state(0) != decltype(completion)::State::pending; };
    flag = is_over() || poll_once(completion.vci(0), is_over);
    if (flag) completion.complete_alone(0);
}

void testall(int count, const auto& requests, bool& flag, const auto& statuses) {
    const Completion completion(count, requests, statuses, count);
    int pending = 0;
    flag = completion.poll_once([&] {
        pending = completion.next(decltype(completion)::State::pending, pending);
        return pending == count;
    });
    if (flag) completion.complete_all();
}

void testany(int count, const auto& requests, int& index, bool& flag, const auto& status) {
    const Completion completion(count, requests, status, 1);
    flag = completion.poll_once([&] { return completion.find_any(index); });
    if (flag) completion.complete_alone(index);
}

void testsome(int count, const auto& requests, int& completed, int* indices, const auto& statuses) {
    const Completion completion(count, requests, statuses, count);
    require_array(indices, count, "indices");
    int first = undefined;
    completed = 0;
    if (completion.poll_once([&] { return completion.find_any(first); }))
        completion.complete_some(first, indices, completed);
}

void startall(int count, const auto& requests) {
    requests.require(count);
    for (int index = 0; index < count; ++index) {
        UserRequest& request = requests[index];
        on_behalf_of(request.comm(), [&] { request.start(); });
    }
}

void start(const auto& request) { startall(1, request); }

void cancel(const auto& handle) {
    handle.require(1);
    if (handle.is_finished(0)) return;
    UserRequest& request = handle[0];
    on_behalf_of(request.comm(), [&] { request.cancel(); });
}

// Destroys the request even if its last callback fails.
void dispose(const auto& handle) {
    UserRequest request = std::move(handle[0]);
    handle.destroy(0);
    request.dispose();
}

void request_free(const auto& handle) {
    handle.require(1);
    if (handle.is_finished(0)) return handle.forget(0);
    const UserRequest& request = handle[0];
    bool may_go = true;
    if (request.behavior()) on_behalf_of(request.comm(), [&] { may_go = request.behavior()->let_go(); });
    if (!may_go) return handle.forget(0);
    dispose(handle);
}

void grequest_start(GeneralizedRequest::Query query, GeneralizedRequest::Free free,
                    GeneralizedRequest::Cancel cancel, void* extra_state, UserRequest& request);

void grequest_complete(const auto& handle) {
    auto* request = dynamic_cast<GeneralizedRequest*>(handle[0].behavior());
    if (!request) throw Error(ErrorClass::request, "the request is not one that MPI_Grequest_start made");
    if (request->complete()) dispose(handle);
}

inline void test_cancelled(const device::Status& status, bool& flag) { flag = status.cancelled; }
inline void status_set_cancelled(device::Status& status, bool flag) { status.cancelled = flag; }

}  // namespace methane::api
