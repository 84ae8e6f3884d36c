// Runs the real collective algorithms for many ranks in one process, and says what they would cost.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "coll/algorithm.hpp"

namespace methane::simulator {

// A message takes its bytes' time to pass the sender's port, and again to pass the receiver's. The two
// overlap unless a port is busy.
struct Link {
    double latency;    // in seconds
    double overhead;   // seconds of a rank's time to send or to receive a message
    double gap;        // seconds of a port's time for each message
    double bandwidth;  // of a port, in bytes per second each way
};

struct Model {
    Link network{1.5e-6, 200e-9, 20e-9, 12.5e9};  // the ranks of a node share one port
    Link node{200e-9, 50e-9, 0, 8e9};             // each rank has a port of its own
    // Bytes per second at which a rank combines operands, or copies an eager message to or from the network.
    double memory_rate = 10e9;
    // A longer send waits for its receive, and a round trip. With -1, every send does.
    Count eager_limit = 8 * kibibyte;
    // With a seed, ranks start and messages arrive in random order, and data moves as early or as late as
    // a real transport might move it. Times mean nothing then.
    std::optional<std::uint64_t> shuffle = std::nullopt;
    // This rank starts only when all others have done what they can without it.
    std::optional<int> straggler = std::nullopt;
};

struct Cost {
    Count steps = 0;  // the longest chain of messages of which each had to wait for the one before
    Count messages = 0;
    Count bytes = 0;
    Count network_bytes = 0;
    Count most_bytes_sent = 0;  // by one rank
    double seconds = 0;         // until the last rank is done
};

// Thrown by a run that needs more messages than it was allowed.
struct OverBudget : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class Simulator {
public:
    using Program = std::function<coll::Task(coll::View)>;

    Simulator(const coll::Placement& placement, const Model& model);
    ~Simulator();

    // Runs the program on every rank, once. Throws what a rank throws, and std::runtime_error on a deadlock,
    // a truncated or unreceived message, or a rank that finishes with messages under way.
    Cost run(const Program& program, Count most_messages = coll::unlimited);

    // For an op to call: the rank that is running spends the time to combine this much.
    void charge_combining(Count bytes);

private:
    class World;
    std::unique_ptr<World> world_;
};

enum class Spread {
    block,   // equal runs of ranks
    cyclic,  // dealt out like cards
    uneven,  // runs of different lengths
    random,
};

coll::Placement place(int ranks, int nodes, Spread spread = Spread::block);

}  // namespace methane::simulator
