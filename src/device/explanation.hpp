#pragma once

#include <string>
#include <string_view>

#include "device/messaging.hpp"
#include "device/packet.hpp"
#include "diagnosis/snapshot.hpp"

namespace methane::device {

// Collects what a thread waits for, from its purposes and requests. An outer purpose's collective replaces
// the messages that make it up.
class Explanation {
public:
    // `wanted` may hold wildcards.
    void receive(const Envelope& wanted, Vci& vci);
    void probe(const Team& team, Address from);
    void send(const Envelope& envelope, ProcessId receiver, Count bytes, bool is_synchronous);
    // `name` is such as "bcast". `arguments` are what must agree between the ranks: "root 0, 4 bytes".
    void collective(const Team& team, std::string_view name, std::string_view arguments);
    // `what` is such as "for the lock of".
    void rank_of(const Team& team, int rank, std::string_view what, std::string_view advice);
    // Something that the ranks of this job do not control, such as "a generalized request".
    void unknown(std::string_view what);

    void doubt(std::string_view what) { wait_.doubt = what; }

    // From here on, any one of the things named would end the wait.
    void begin_alternatives() { is_alternative_ = true; }
    void end_alternatives() { is_alternative_ = false; }

    // With the call and the place in the program, which it reads off the stack.
    diagnosis::Wait finish() &&;

private:
    struct Named;
    Named look_up(std::uint64_t context_and_lane);
    std::string name_peer(ProcessId process, int rank_in_team);
    void add(const std::string& goal);
    void remark_on_unreceived(const Named& team, Vci& vci);

    diagnosis::Wait wait_;
    int goals_ = 0;
    bool is_alternative_ = false;
    std::uint64_t last_context_ = ~std::uint64_t{0};
    std::string collective_name_, arguments_;
};

}  // namespace methane::device
