#pragma once

#include <span>

#include "coll/call.hpp"
#include "coll/scratch.hpp"

namespace methane::coll {

using Transfers = Vector<Transfer>;

// What a View's awaitables wait for.
namespace goal {

inline bool is_done(const Transfer& transfer) { return !transfer || transfer->done(); }

struct Both {
    Transfer sent, received;
    bool reached() const { return is_done(received) && is_done(sent); }
    void conclude(Call& call) {
        call.finish(received);
        call.finish(sent);
    }
};

struct All {
    std::span<Transfer> transfers;
    std::size_t finished = 0;
    bool reached() {
        while (finished < transfers.size() && is_done(transfers[finished])) ++finished;
        return finished == transfers.size();
    }
    void conclude(Call& call) const {
        for (Transfer& transfer : transfers) call.finish(transfer);
    }
};

struct Any {
    std::span<Transfer> transfers;
    int found = -1;
    bool reached() {
        bool any_pending = false;
        for (std::size_t index = 0; index < transfers.size() && found < 0; ++index) {
            if (!transfers[index]) continue;
            any_pending = true;
            if (transfers[index]->done()) found = static_cast<int>(index);
        }
        return found >= 0 || !any_pending;
    }
    int conclude(Call& call) const {
        if (found >= 0) call.finish(transfers[found]);
        return found;
    }
};

template <typename Condition>
struct Holds {
    Condition& condition;
    bool reached() const { return condition(); }
    void conclude(Call&) const {}
};

struct Turn {
    const Call& call;
    bool reached() const { return call.has_turn(); }
    void conclude(Call&) const {}
};

}  // namespace goal

// The ranks that an algorithm runs on, and its means of talking to them. Pass it by value.
//
// Messages between two ranks match in the order in which they were posted, and there are no wildcards. So
// stages that follow each other need no tags of their own, provided that each waits for all that it posts.
// A peer may be proc_null, and may be this rank. An empty buffer is still a message.
class View {
public:
    // The tag's lowest Call::branch_bits must be zero.
    View(Call& call, Subteam& subteam, int tag = 0) : call_(&call), subteam_(&subteam), tag_(tag) {}

    int rank() const { return subteam_->rank(); }
    int size() const { return subteam_->size(); }
    int wrap(int rank) const {
        const int rest = rank % size();
        return rest < 0 ? rest + size() : rest;
    }

    // Await these at once.
    WaitFor<goal::Both> send(const ConstBuffer& data, int to) const {
        return {*call_, {post_send(data, to), nullptr}};
    }
    WaitFor<goal::Both> receive(const Buffer& buffer, int from) const {
        return {*call_, {nullptr, post_receive(buffer, from)}};
    }
    WaitFor<goal::Both> exchange(const ConstBuffer& data, int to, const Buffer& buffer, int from) const {
        return {*call_, {post_send(data, to), post_receive(buffer, from)}};
    }

    // A send may be null at once; a receive only from proc_null.
    Transfer post_send(const ConstBuffer& data, int to, device::SendMode mode = {}) const {
        return to == proc_null ? nullptr : call_->post_send(data, address(to), mode);
    }
    Transfer post_receive(const Buffer& buffer, int from) const {
        return from == proc_null ? nullptr : call_->post_receive(buffer, address(from));
    }
    // Lets another rank put into the buffer, once it has the landing's key.
    device::Landing open_landing(const Buffer& buffer, int writer) const {
        if (!buffer.is_contiguous()) return {};
        return call_->open_landing(std::span(buffer.data(), buffer.bytes()), address(writer));
    }
    // The transfer ends when the data has arrived. There is none if the data must go as a message instead.
    std::optional<Transfer> post_put(const ConstBuffer& data, int to, const device::Landing::Key& key) const {
        if (!data.is_contiguous()) return std::nullopt;
        return call_->post_put(std::span(data.data(), data.bytes()), address(to), key);
    }
    // These leave null what they have waited for.
    WaitFor<goal::All> wait(Transfer& transfer) const { return wait_all({&transfer, 1}); }
    WaitFor<goal::All> wait_all(std::span<Transfer> transfers) const { return {*call_, {transfers}}; }
    // Yields the index of one that finished, or -1 if all are null.
    WaitFor<goal::Any> wait_any(std::span<Transfer> transfers) const { return {*call_, {transfers}}; }

    // One of `number` streams of messages that never match each other. Tasks that are started on different
    // branches and awaited afterwards run side by side. Nested numbers may multiply to 2^Call::branch_bits.
    View branch(int index, int number = 2) const {
        call_->allow_overlap();
        View stream = *this;
        stream.tag_ += index * branch_step_;
        stream.branch_step_ *= number;
        return stream;
    }

    // For compositions. On an inter-communicator, peers are remote ranks, and local() is this rank's group.
    int remote_size() const { return subteam_->remote_size(); }
    View local() const { return on(subteam_->local()); }
    const Placement& placement() const { return subteam_->placement(); }
    bool leads_node() const { return placement().index_in_node(rank()) == 0; }
    View node() const { return on(subteam_->node()); }
    View across() const { return on(subteam_->across()); }  // ranked by node; for a leader, the leaders

    // For algorithms that bypass messages. Calls overlap and reach their stages in any order, so await turn()
    // before touching state(). After it, all ranks come to this view's stages in the same order, one at a
    // time, and a counter in the state can number them. A persistent call has states of its own.
    WaitFor<goal::Turn> turn() const { return {*call_, {*call_}}; }
    std::unique_ptr<ModuleState>& state(StateSlot slot) const {
        return subteam_->states[static_cast<int>(slot)];
    }
    // Whoever makes the named condition true calls device::wake(), unless progress does it.
    template <typename Condition>
    WaitFor<goal::Holds<Condition>> until(Condition& condition,
                                          Wait::Cause cause = Wait::Cause::memory) const {
        return {*call_, {condition}, cause};
    }
    device::ProcessId process(int rank) const {
        return call_->team()->peers(subteam_->lane())[subteam_->team_rank(rank)];
    }

    Call& call() const { return *call_; }
    Subteam& subteam() const { return *subteam_; }
    int tag() const { return tag_; }

private:
    View on(Subteam& subteam) const {
        View part = *this;
        part.subteam_ = &subteam;
        return part;
    }
    device::Address address(int rank) const { return {subteam_->team_rank(rank), tag_, subteam_->lane()}; }

    Call* call_;
    Subteam* subteam_;
    int tag_;
    int branch_step_ = 1;
};

}  // namespace methane::coll
