// Ports: listening sockets, and the handshake that admits only those who know a port's name.
//
// The port greets a caller with its id, and the caller answers with the secret. So a stranger who has taken
// over a stale name's TCP port does not learn the secret. The port's countersign then accepts the call, after
// which neither gives up.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "base/clock.hpp"
#include "base/descriptor.hpp"
#include "device/other_jobs.hpp"
#include "mpi/dynamic/port_name.hpp"

namespace methane {

class Port {
public:
    // Where to listen for other machines. An empty address leaves it to METHANE_PORT_ADDRESS, and port 0 to
    // the kernel.
    struct Tcp {
        std::string address;
        std::uint16_t port = 0;
    };

    // Callers on this machine use a Unix socket; without `tcp`, they are the only ones.
    explicit Port(const std::optional<Tcp>& tcp);

    const PortName& name() const { return name_; }
    // The socket of the next caller who knows the secret; none after the deadline. Any thread may call it.
    Descriptor accept(Clock::time_point deadline);
    // Ends the waits in accept().
    void close() { is_closed_ = true; }

private:
    struct Caller {
        Descriptor socket;
        Clock::time_point deadline;  // for its secret
        std::string answer = {};
    };

    void listen_on_tcp(const Tcp& tcp);
    void greet_new_callers();
    Descriptor take_admitted_caller();

    device::OutsideContact contact_;
    PortName name_;
    std::vector<Descriptor> listeners_;
    std::atomic<bool> is_closed_{false};
    std::mutex mutex_;
    std::list<Caller> callers_;  // oldest first
};

// The socket to a port's owner, once that has accepted. Throws ErrorClass::port.
Descriptor call_port(const PortName& name, Clock::duration patience);

// The ports that the application has open. Finding or closing any other throws ErrorClass::port.
std::string open_port(const Port::Tcp& tcp);
std::shared_ptr<Port> find_port(std::string_view name);
void close_port(std::string_view name);
void close_all_ports();

}  // namespace methane
