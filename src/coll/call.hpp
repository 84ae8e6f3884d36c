// One rank's part in one collective call: how its messages travel, and what its coroutines wait for.
#pragma once

#include <atomic>
#include <coroutine>
#include <memory>

#include "coll/subteam.hpp"
#include "device/landing.hpp"
#include "device/messaging.hpp"
#include "device/progress.hpp"

namespace methane::coll {

// A message under way. Null once it has been waited for, or if it was complete when it was posted.
using Transfer = device::RequestPtr;

enum class Form { blocking, nonblocking, persistent };

class Wait;

// The device has one subclass and the simulator another. Whoever owns the call runs the algorithm, then
// calls resume_ready() whenever something may have happened, until the task is done.
class Call {
public:
    // The low bits of a tag tell a call's branches apart.
    static constexpr int branch_bits = 6;

    explicit Call(Form form, device::Team* team = nullptr)
        : form_(form), waits_in_place_(team && form == Form::blocking), team_(team) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    // The transport. Every message of every algorithm passes here, addressed by its rank in the team.
    // Messages between two ranks with one tag and lane match in the order in which they were posted.
    virtual Transfer post_send(const ConstBuffer& data, device::Address to, device::SendMode mode) = 0;
    virtual Transfer post_receive(const Buffer& buffer, device::Address from) = 0;
    // For a receive that is awaited at once, which a blocking call can do without a request.
    virtual Transfer receive_next(const Buffer& buffer, device::Address from) {
        return post_receive(buffer, from);
    }
    // Puts, as in device/landing.hpp. A transport need not have them.
    virtual device::Landing open_landing(std::span<std::byte> /*memory*/, device::Address /*writer*/) {
        return {};
    }
    virtual std::optional<Transfer> post_put(std::span<const std::byte> /*data*/, device::Address /*to*/,
                                             const device::Landing::Key& /*key*/) {
        return std::nullopt;
    }

    Form form() const { return form_; }
    device::Team* team() const { return team_; }  // null in the simulator
    bool waits_in_place() const { return waits_in_place_; }
    // From here on several coroutines may wait at once, so none may hold up the others.
    void allow_overlap() { waits_in_place_ = false; }
    // Whether the team's earlier nonblocking calls have finished on this rank.
    bool has_turn() const {
        return !now_serving_ || now_serving_->load(std::memory_order_acquire) == ticket_;
    }

    // Resumes coroutines until none can go on. Returns whether any did.
    bool resume_ready();
    bool any_ready() const;
    // Whether a coroutine waits for memory to change, which wakes no observer.
    bool is_polling() const;

    // A failed message does not stop the algorithm, as its peers would hang. The call reports the first.
    void fail(const Error& error);
    const Error* error() const { return error_.get(); }
    void finish(Transfer& transfer) {
        if (transfer && transfer->error()) [[unlikely]]
            fail(*transfer->error());
        transfer.reset();
    }

protected:
    ~Call() = default;

    const std::atomic<std::uint64_t>* now_serving_ = nullptr;
    std::uint64_t ticket_ = 0;
    std::unique_ptr<Error> error_;

private:
    friend class Wait;

    Form form_;
    bool waits_in_place_;
    device::Team* team_;
    Wait* waits_ = nullptr;
};

// A suspended coroutine, and what it waits for. It lives in that coroutine's frame.
class Wait {
public:
    Wait(const Wait&) = delete;

    void await_suspend(std::coroutine_handle<> coroutine) {
        coroutine_ = coroutine;
        next_ = std::exchange(call_.waits_, this);
    }

protected:
    Wait(Call& call, bool polls) : call_(call), polls_(polls) {}
    ~Wait() {
        if (coroutine_) [[unlikely]]
            unlink();
    }
    virtual bool ready() = 0;

    Call& call_;

private:
    friend class Call;
    void unlink();

    bool polls_;
    std::coroutine_handle<> coroutine_;
    Wait* next_ = nullptr;
};

// Awaits `goal.reached()`, which may be asked again after it has held, and yields `goal.conclude()`.
template <typename Goal>
class [[nodiscard]] WaitFor final : public Wait {
public:
    WaitFor(Call& call, Goal goal, bool polls = false) : Wait(call, polls), goal_(std::move(goal)) {}

    bool await_ready() {
        if (!call_.waits_in_place()) return ready();
        device::wait_until(&call_.team()->vci(), [this] { return ready(); });
        return true;
    }
    auto await_resume() { return goal_.conclude(call_); }

private:
    bool ready() override { return goal_.reached(); }

    Goal goal_;
};

}  // namespace methane::coll
