#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pmi/spawn_request.hpp"
#include "pmi/stage.hpp"
#include "pmi/wire.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {

// Answers the PMI-1 requests of a job's ranks, and of the jobs that they spawn. It knows nothing of their
// processes. Ranks are numbered on through all jobs, in the order of their start.
class PmiServer {
public:
    // What the ranks ask of the job as a whole.
    struct Listener {
        virtual ~Listener() = default;
        virtual void on_abort(int rank, int code, const std::string& reason) = 0;
        virtual void on_warning(const std::string& sentence) = 0;
        virtual void on_protocol_error(int rank, const std::string& cause) = 0;
        // Adds the job and starts its ranks, or throws.
        virtual void on_spawn(int rank, const pmi::SpawnRequest& request) = 0;
    };

    using Stage = pmi::Stage;

    PmiServer(int size, int universe_size, Listener& listener);

    // Returns the number of its first rank. `parent` gets its answer once they have all called MPI_Init.
    int add_job(int size, const pmi::Dictionary& values, int parent);
    // Returns the end of its socket that a rank of the newest job gets.
    Descriptor add_rank(int number, int application_number);
    void adopt_rank(int number, int application_number, Descriptor socket);
    void advance(Poller& poller);
    // Answers what the rank sent last, and closes its socket.
    void on_exit(int rank);

    // For a spawned rank that has exited.
    void forget(int rank) { ranks_.erase(rank); }

    // Whether the rank's parent still waits for its job to start.
    bool is_awaited(int rank) const { return ranks_.at(rank).job->parent.has_value(); }
    // Tells the parent, and forgets the job. Returns its ranks.
    std::vector<int> fail_spawn(int rank, std::string_view reason);

    // "rank 2", or "rank 2 of spawned job 1".
    std::string name_of(int rank) const;
    Stage stage_of(int rank) const { return ranks_.at(rank).stage; }
    bool is_connected(int rank) const { return ranks_.at(rank).channel.has_value(); }
    // A rank that has exited, and that others wait for in a fence.
    std::optional<int> rank_missed_in_fence() const;

private:
    struct Job {
        int first_rank, size;
        std::optional<int> parent = {};  // while it waits
        std::string name = pmi::new_job_name();
        std::unordered_map<std::string, std::string> values = {};
        std::size_t stored_bytes = 0;
        int ranks_initialized = 0, ranks_in_fence = 0;
        std::optional<int> first_to_exit = {};
    };
    struct Rank {
        std::shared_ptr<Job> job;
        std::optional<pmi::Channel> channel;
        int application_number;
        Stage stage = Stage::started;
        bool in_fence = false;
        Descriptor door = {};  // while it is quiesced
    };

    void serve(int number);
    // An empty answer is not sent.
    std::string answer(int number, const pmi::Message& request);
    std::string greet(Rank& rank, const pmi::Message& request);
    static std::string put(Job& job, const pmi::Message& request);
    static std::string get(const Job& job, const pmi::Message& request);
    static std::string detach(Rank& rank);
    void take_back(int number);
    void admit_claimant();
    void hear_claimant(int descriptor);
    void enter_fence(Rank& rank);
    std::string spawn(int number, const pmi::Message& request);
    void answer_parent(Job& job, const std::string& reply);
    void open_job(int size);
    std::string answer_about_name(const Rank& rank, const pmi::Message& request);

    struct Service {
        std::string port;
        std::weak_ptr<Job> publisher;  // the name goes with it
    };

    const int universe_size_;
    Listener& listener_;
    std::map<int, Rank> ranks_;
    // For ranks whose wrappers have closed their sockets. A claimant has not yet said which rank it is.
    Descriptor front_door_;
    std::map<int, pmi::Channel> claimants_;  // by descriptor
    std::shared_ptr<Job> newest_job_;
    std::vector<int> first_ranks_;  // by job
    int rank_count_ = 0;
    std::unordered_map<std::string, Service> services_;
};

}  // namespace methane::mpiexec
