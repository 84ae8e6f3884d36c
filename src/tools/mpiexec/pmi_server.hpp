#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "pmi/wire.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {

// Answers the PMI-1 requests of one job's ranks. It knows nothing of their processes.
class PmiServer {
public:
    // What the ranks ask of the job as a whole.
    struct Listener {
        virtual ~Listener() = default;
        virtual void on_abort(int rank, int code, const std::string& reason) = 0;
        virtual void on_warning(const std::string& sentence) = 0;
        virtual void on_protocol_error(int rank, const std::string& cause) = 0;
    };

    enum class Stage { started, initialized, finalized };

    PmiServer(int size, int universe_size, Listener& listener);

    // Returns the next rank's end of its socket.
    Descriptor add_rank(int application_number);
    void advance(Poller& poller);
    // Answers what the rank sent last, and closes its socket.
    void on_exit(int rank);

    Stage stage_of(int rank) const { return ranks_[rank].stage; }
    // A rank that has exited, and that others wait for in a fence.
    std::optional<int> rank_missed_in_fence() const;

private:
    struct Rank {
        std::optional<pmi::Channel> channel;
        int application_number;
        Stage stage = Stage::started;
        bool in_fence = false;
    };

    void serve(int number);
    // An empty answer is not sent.
    std::string answer(int number, const pmi::Message& request);
    std::string put(const pmi::Message& request);
    std::string get(const pmi::Message& request) const;
    void enter_fence(Rank& rank);

    const int size_, universe_size_;
    const std::string job_name_ = pmi::new_job_name();
    Listener& listener_;
    std::deque<Rank> ranks_;
    std::unordered_map<std::string, std::string> values_;
    std::size_t stored_bytes_ = 0;
    int ranks_in_fence_ = 0;
    std::optional<int> first_to_exit_;
};

}  // namespace methane::mpiexec
