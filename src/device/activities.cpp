#include "device/activities.hpp"

#include "device/device.hpp"

namespace methane::device {

void Activities::enqueue(Activity& activity) {
    activity.turn_ = Activity::Turn::queued;
    queue_.push_back(&activity);
    queued_.store(queue_.size(), std::memory_order_relaxed);
}

void Activities::wake(Activity& activity) {
    const Guard guard(lock_);
    if (activity.turn_ == Activity::Turn::resting) enqueue(activity);
    if (activity.turn_ == Activity::Turn::running) activity.turn_ = Activity::Turn::woken_while_running;
}

Activity::State Activities::take_turn(Activity& activity) {
    const Activity::State state = activity.advance();
    if (state == Activity::State::finished) {
        // Its turn stays `running`, so a late wake() does not queue it.
        add_shared(for_helper_, activity.runs_user_code() ? 0 : -1);
        activity.release();
        return state;
    }
    const Guard guard(lock_);
    if (state == Activity::State::blocked && activity.turn_ == Activity::Turn::running) {
        activity.turn_ = Activity::Turn::resting;
    } else {
        enqueue(activity);
    }
    return state;
}

bool Activities::launch(Activity& activity) {
    activity.retain();
    add_shared(for_helper_, activity.runs_user_code() ? 0 : 1);
    return take_turn(activity) != Activity::State::finished;
}

bool Activities::run_queue(Runner runner) {
    bool moved = false;
    for (std::size_t turns = queued_.load(std::memory_order_relaxed); turns > 0; --turns) {
        Activity* activity = nullptr;
        {
            const Guard guard(lock_);
            if (queue_.empty()) break;
            activity = queue_.front();
            queue_.pop_front();
            if (runner == Runner::helper && activity->runs_user_code()) {
                queue_.push_back(activity);
                continue;
            }
            queued_.store(queue_.size(), std::memory_order_relaxed);
            activity->turn_ = Activity::Turn::running;
        }
        moved |= take_turn(*activity) != Activity::State::polling;
    }
    if (moved) moves_.store(moves() + 1, std::memory_order_relaxed);
    return moved;
}

void Activities::clear() {
    queue_.clear();
    queued_ = 0;
}

void Activity::wake() { the_device().activities.wake(*this); }

void launch(const Ref<Activity>& activity) {
    if (the_device().activities.launch(*activity)) leave_to_helper();
}

}  // namespace methane::device
