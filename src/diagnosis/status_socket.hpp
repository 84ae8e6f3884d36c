// How a rank is asked for a snapshot. Each listens on an abstract Unix socket; whoever connects, as the same
// user, is sent one line. A rank answers only from within a wait or a failed test, so there is no thread, no
// signal handler and no cost until somebody asks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnosis/snapshot.hpp"
#include "pmi/wire.hpp"

namespace methane::diagnosis {

struct RankAddress {
    std::string launch, job;  // from digest()
    int job_size, rank;

    // The snapshot of a rank that has said nothing.
    Snapshot blank_snapshot() const;
};

// A short word that stands for the name of a job, or of one run of mpiexec.
std::string digest(std::string_view name);

// Empty if the name is taken, or no descriptor is left.
Descriptor listen_at(const RankAddress& address);
// The next who asks. Empty if nobody does, or if it is another user.
Descriptor accept_question(const Descriptor& listener);
void send_answer(Descriptor asker, const Snapshot& snapshot);

// No call blocks.
class Question {
public:
    explicit Question(const RankAddress& address);

    // Returns whether it is over: the rank has answered, or never will.
    bool advance();
    // Readable when there is news. Valid until it is over.
    int descriptor() const { return channel_->descriptor(); }
    // Without an answer, it has only the rank's address and its process id, if that is known.
    Snapshot& snapshot() { return snapshot_; }

private:
    std::optional<pmi::Channel> channel_;
    Snapshot snapshot_;
};

// Asks every rank on this host that belongs to the launch. Blocks for a moment if any does not answer.
std::vector<Snapshot> survey_host(std::string_view launch);

}  // namespace methane::diagnosis
