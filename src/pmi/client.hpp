// How a process learns its place in the job and exchanges a few keys with the other ranks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pmi/placement.hpp"
#include "pmi/spawn_request.hpp"

namespace methane::pmi {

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

    // A key is a word of up to 40 characters. A value is any bytes, of any length.
    // Other ranks can get it once the next fence has passed.
    virtual void put(std::string_view key, std::string_view value) = 0;
    virtual std::string get(int rank, std::string_view key) = 0;
    virtual void fence() = 0;
    // The fence in two halves, for a rank that must keep its transports going meanwhile. It may call get().
    virtual void start_fence() = 0;
    virtual bool fence_has_passed() = 0;

    // Starts another job, and returns once the launcher has taken the request; not every launcher reports
    // that a program is missing. The keys and values are as for put(). Throws ErrorClass::spawn.
    virtual void spawn(const SpawnRequest& request) = 0;
    // True of Methane's mpiexec, which also takes a whole environment.
    virtual bool spawns_on_this_machine() const { return false; }
    virtual bool was_spawned() const = 0;
    // One of the values of the request that started this job.
    virtual std::string value_from_parent(std::string_view key) = 0;

    // The launcher's name service. Both texts are any bytes. False means that the launcher refused: the name
    // is taken, or is not published.
    virtual bool publish_name(std::string_view service, std::string_view port) = 0;
    virtual std::optional<std::string> look_up_name(std::string_view service) = 0;
    virtual bool unpublish_name(std::string_view service) = 0;

    // False for a program that was started alone. It cannot spawn, and only it sees the names it publishes.
    virtual bool has_launcher() const { return true; }
    // Hangs up (POLLRDHUP) when the launcher is gone; -1 if there is nothing to watch.
    virtual int descriptor() const = 0;
    // The process from which all of this machine's ranks descend; 0 if there is none.
    virtual int launcher_pid() const = 0;

    // Shows the user a sentence once, when every rank gives it.
    virtual void warn(std::string_view sentence) = 0;

    virtual void finalize() = 0;
    // Whether rejoin() can undo finalize(). Most launchers hang up on a rank that has finalized.
    virtual bool can_rejoin() const { return false; }
    virtual void rejoin() {}
    // For a checkpoint: lets go of the connection, if the launcher takes ranks back. Whichever process calls
    // attach() is the rank from then on.
    virtual void detach() {}
    virtual void attach() {}
    // Ends the whole job. `reason` is shown to the user once, however many ranks give the same one.
    // The rank's number is put in front of it.
    [[noreturn]] virtual void abort(int exit_code, std::string_view reason) = 0;
    // Whether the launcher itself shows only the first of several aborts.
    virtual bool shows_one_abort() const { return false; }
    virtual bool reports_missing_finalize() const { return false; }
};

// The process's one connection, made on first use. Without a launcher, the process is a job of one.
Client& client();

}  // namespace methane::pmi
