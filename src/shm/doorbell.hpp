#pragma once

#include <atomic>

#include "base/cpu.hpp"
#include "shm/local_socket.hpp"

namespace methane::shm {

// How a sleeping process is woken: a datagram, so that it can sleep on the network too, and so that reaching
// any number of peers takes one descriptor.
//
// A writer stores its data and then loads `wanted` with no fence between, since a fence would cost as much as
// the message. So it can miss a process that is just falling asleep, whose first nap must therefore be short.
class Doorbell {
public:
    // In shared memory.
    struct alignas(sharing_distance) Button {
        std::atomic<bool> wanted;
        SocketName name;
    };

    // With `same`, this is one more button for that bell.
    explicit Doorbell(Button& own, const Doorbell* same = nullptr);

    // For a checkpoint. The bell gets another name.
    void close() { socket_ = {}; }
    void reopen();

    // False once the button's process has ended.
    static bool has_owner(const Button& button);

    int descriptor() const { return socket_.get(); }
    void ask_for_ring(bool wanted) { own_.wanted.store(wanted); }
    // Takes the rings so far, so that the descriptor is not readable any more.
    void silence() const;

    void ring_if_wanted(Button& other) const {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (other.wanted.load(std::memory_order_relaxed)) [[unlikely]]
            ring(other);
    }

private:
    void ring(Button& other) const;

    Button& own_;
    Descriptor socket_;
};

}  // namespace methane::shm
