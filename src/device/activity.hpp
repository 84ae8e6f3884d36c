#pragma once

#include <atomic>

#include "base/ref.hpp"

namespace methane::device {

// Work of several steps that progress drives, such as a nonblocking collective.
class Activity : public RefCounted {
public:
    enum class State {
        finished,
        blocked,  // until a request that it observes is done, or wake() is called
        polling,  // on shared memory, whose writers call device::wake(); nothing had changed
        working,  // as polling, but it got somewhere
    };

    // Asks for another call of advance(). Any thread may call it, under any lock.
    void wake();

protected:
    // Does what can be done without waiting. Runs outside every lock, on one thread at a time.
    virtual State advance() noexcept = 0;
    // An activity that calls user code is kept off the helper thread.
    virtual bool runs_user_code() const { return false; }

private:
    friend class Activities;

    enum class Turn { resting, queued, running, woken_while_running };
    Turn turn_ = Turn::running;  // guarded by the lock of the queue
};

// Takes the first step at once, then keeps the activity alive until it has finished. If the caller returns to
// the application meanwhile, the helper thread carries on.
void launch(const Ref<Activity>& activity);

}  // namespace methane::device
