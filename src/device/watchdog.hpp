// Tells whoever asks what this rank is doing, and finds deadlocks. All of it runs on threads that have
// nothing else to do; docs/architecture.md has the argument for why it cannot mistake a slow job.
#pragma once

#include <poll.h>

#include <vector>

#include "base/clock.hpp"
#include "base/intrusive_list.hpp"
#include "diagnosis/snapshot.hpp"

namespace methane::device {

// Between these the rank can be asked. If the socket cannot be made, it only cannot be asked.
void open_status_socket();
void close_status_socket();

// One thread's sleep in a wait, for as long as nothing happens.
class Stall : public ListLinks<Stall> {
public:
    Stall() = default;
    Stall(const Stall&) = delete;
    Stall& operator=(const Stall&) = delete;
    ~Stall();

    // Before each nap, after a thorough poll that found nothing. Adds what should interrupt the nap without
    // ending the stall. Does not return if the job is deadlocked.
    void attend(std::vector<pollfd>& watched, bool was_interrupted);

private:
    friend class Watchdog;

    Clock::time_point start_ = Clock::now();
    bool is_listed_ = false, has_looked_ = false;
    int thread_ = 0;
    diagnosis::Wait wait_;
};

// A thread that never sleeps answers now and then. `idleness` counts from 1 for a spin.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] inline constinit thread_local int idleness_left = 0;
[[gnu::cold]] void answer_if_asked(diagnosis::Snapshot::State state);

inline void note_idleness(int idleness, diagnosis::Snapshot::State state) {
    if ((idleness_left -= idleness) < 0) [[unlikely]]
        answer_if_asked(state);
}

}  // namespace methane::device
