// The UCX netmod's own small collectives. They run straight on the endpoints, past the device's matching.
#pragma once

#include <compare>
#include <map>
#include <memory_resource>

#include "base/block_pool.hpp"
#include "netmod/collectives.hpp"
#include "netmod/ucx/mailbox.hpp"

namespace methane::netmod::ucx {

class UcxWorker;

class Schedules {
public:
    explicit Schedules(UcxWorker& worker);

    Posted run(const Schedule& schedule, Completion& completion);
    Unfinished unfinished() const;
    std::vector<EarlyMessage> list_early(std::size_t most) const;
    void end_all(std::uint64_t context);
    Mailbox& mailbox() { return mailbox_; }

private:
    // Leads each message. A label follows, and then the data.
    struct Origin {
        std::uint64_t context;
        int tag, rank;
        auto operator<=>(const Origin&) const = default;
    };

    struct Run {
        const Schedule& schedule;
        Completion& completion;
        std::size_t step = 0;
        int pending_sends = 0;
        const char* failure = nullptr;

        bool is_over() const { return step == schedule.steps.size() && pending_sends == 0; }
    };

    // An outgoing message, which must last until UCX has taken it.
    struct Packet : Completion {
        Schedules* owner;
        Run* run;
        std::byte bytes[sizeof(Origin) + sizeof(Label) + Schedule::most_bytes];
    };

    void advance(Run& run);
    void wait_for(const Origin& origin, Run& run);
    void send(Run& run, Endpoint& to);
    void sent(Packet& packet, const char* failure);
    void arrived(Bytes message);
    static void use(Run& run, Bytes labelled);
    void finish_if_over(Run& run);

    UcxWorker& worker_;
    std::uint32_t sent_ = 0, received_ = 0, pending_sends_ = 0;
    // Entries with equal keys stay in the order in which they came.
    std::multimap<Origin, Run*> waiting_;
    std::pmr::unsynchronized_pool_resource early_memory_;
    std::pmr::multimap<Origin, std::pmr::vector<std::byte>> early_{&early_memory_};
    // With these, a steady stream of calls allocates nothing.
    BlockPool<sizeof(Run)> runs_;
    BlockPool<sizeof(Packet)> packets_;
    decltype(waiting_)::node_type spare_entry_;
    Mailbox mailbox_;
};

}  // namespace methane::netmod::ucx
