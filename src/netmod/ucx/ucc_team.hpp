// A worker's UCC context, and the teams on it.
#pragma once

#include <ucc/api/ucc.h>

#include <list>
#include <set>

#include "netmod/collectives.hpp"
#include "netmod/ucx/worker.hpp"

namespace methane::netmod::ucx {

class UccContext;

// UCC's own way to number teams needs them to be created one at a time. So the members first agree on a
// number that none of them uses, and then create the team.
class UccTeam : public Communicator {
public:
    UccTeam(UccContext& context, const CommunicatorSetup& setup, Completion& ready);
    UccTeam(const UccTeam&) = delete;
    UccTeam& operator=(const UccTeam&) = delete;

    UccContext& context() const { return context_; }
    ucc_team_h handle() const { return handle_; }

    // Takes the next step of opening. Returns whether opening is over.
    bool advance();
    void destroy();

    // The user's share. The context has the other, and destroys the team once this one is gone.
    std::shared_ptr<UccTeam> open;

private:
    struct Allgather : Completion {
        bool over = false;
    };

    void allgather(Bytes mine, std::span<std::byte> all);
    void propose_number();
    void give_number_back();
    ucc_status_t post_creation();

    UccContext& context_;
    CommunicatorSetup setup_;
    Completion& ready_;
    Allgather allgather_;
    std::uint64_t attempt_ = 0, number_ = 0;
    bool holds_number_ = false, active_ = false;
    std::vector<std::byte> votes_;
    ucc_team_h handle_ = nullptr;
};

// Made when a worker first needs it. It has a UCP worker of its own.
class UccContext final : public Companion {
public:
    explicit UccContext(UcxWorker& worker);
    ~UccContext() override;

    UcxWorker& worker() const { return worker_; }
    ucc_context_h handle() const { return handle_; }

    UccTeam& open_team(const CommunicatorSetup& setup, Completion& ready);
    Posted start(UccTeam& team, ucc_coll_args_t arguments, Completion& completion);

    void progress() override;
    bool is_busy() const override { return !opening_.empty() || !running_.empty(); }

    std::set<std::uint64_t> team_numbers;

private:
    struct Running {
        ucc_coll_req_h request;
        Completion* completion;
    };

    UcxWorker& worker_;
    // It lasts until the process ends: destroying it waits for each peer, and prints errors for those gone.
    ucc_context_h handle_;
    std::list<std::shared_ptr<UccTeam>> teams_;
    std::vector<UccTeam*> opening_;
    std::vector<Running> running_;
};

}  // namespace methane::netmod::ucx
