// How a process learns its place in the job and exchanges a few keys with the other ranks.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace methane::pmi {

// Which machine each rank runs on. Regular placements take O(1) memory.
class Placement {
public:
    // `nodes` machines from `first_node` on take `ranks_per_node` consecutive ranks each.
    struct Block {
        int first_node, nodes, ranks_per_node;
    };

    // The list of blocks repeats until every rank is placed.
    explicit Placement(std::vector<Block> blocks);
    int node_of(int rank) const;

private:
    std::vector<Block> blocks_;
    long ranks_per_cycle_ = 0;
};

// The connection to the launcher. Any thread may call it.
class Client {
public:
    virtual ~Client() = default;

    virtual int rank() const = 0;
    virtual int size() const = 0;
    virtual std::string job_name() const = 0;
    virtual Placement placement() = 0;
    virtual int application_number() = 0;
    virtual std::optional<int> universe_size() = 0;

    // A value is any bytes, of any length. Other ranks can get it once the next fence has passed.
    virtual void put(std::string_view key, std::string_view value) = 0;
    virtual std::string get(int rank, std::string_view key) = 0;
    virtual void fence() = 0;

    // Hangs up when the launcher is gone; -1 if there is no launcher.
    virtual int descriptor() const = 0;
    // The process from which all of this machine's ranks descend; 0 if there is none.
    virtual int launcher_pid() const = 0;

    virtual void finalize() = 0;
    // Ends the whole job. `reason` is shown to the user once, however many ranks give the same one.
    [[noreturn]] virtual void abort(int exit_code, std::string_view reason) = 0;
};

// The process's one connection, made on first use. Without a launcher, the process is a job of one.
Client& client();

}  // namespace methane::pmi
