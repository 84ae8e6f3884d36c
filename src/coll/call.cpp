#include "coll/call.hpp"

namespace methane::coll {

bool Call::resume_ready() {
    bool resumed = false;
    for (Wait* wait = waits_; wait;) {
        if (!wait->ready()) {
            wait = wait->next_;
            continue;
        }
        wait->unlink();
        std::exchange(wait->coroutine_, nullptr).resume();
        resumed = true;
        wait = waits_;  // the coroutine may have changed the list
    }
    return resumed;
}

bool Call::any_ready() const {
    for (Wait* wait = waits_; wait; wait = wait->next_) {
        if (wait->ready()) return true;
    }
    return false;
}

bool Call::is_polling() const {
    for (const Wait* wait = waits_; wait; wait = wait->next_) {
        if (wait->cause_ != Wait::Cause::messages) return true;
    }
    return false;
}

bool Call::is_held_by_netmod() const {
    for (const Wait* wait = waits_; wait; wait = wait->next_) {
        if (wait->cause_ == Wait::Cause::netmod) return true;
    }
    return false;
}

void Call::fail(const Error& error) {
    if (!error_) error_ = std::make_unique<Error>(error);
}

void Wait::unlink() {
    Wait** link = &call_.waits_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
}

}  // namespace methane::coll
