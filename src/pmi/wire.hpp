// The PMI-1 wire format, shared by the client and by mpiexec: lines of "name=value" words, "cmd" first.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace methane::pmi {

inline constexpr std::size_t longest_line = 1 << 20;

// Methane's mpiexec adds "launcher=methane" to its first reply. It then takes a "reason" with an abort, and
// the command "warn" with a "text"; both are in hexadecimal. It spawns on "cmd=spawn request=WORD" (see
// SpawnRequest::encode), and answers "cmd=spawn_result rc=0", or "rc=1 reason=HEXADECIMAL". It answers
// "cmd=detach" with the "door" at which the rank's next connection replaces this one.
inline constexpr std::string_view own_launcher = "methane";

// Overrides the launcher's MPI_APPNUM, where Methane has told it of one program in place of several.
inline constexpr const char* application_variable = "PMI_APPLICATION";
// Overrides the launcher's process mapping. For a list of hosts, Slurm's puts every rank on a node of its
// own.
inline constexpr const char* placement_variable = "PMI_PLACEMENT";
// Published in the name of a rank that has exited without calling MPI_Init.
inline constexpr std::string_view absence_key = "absent";

// One line. Launchers differ in which fields they send and in what order, so fields are found by name.
class Message {
public:
    explicit Message(std::string line) : line_(std::move(line)) {}

    std::optional<std::string_view> find(std::string_view name) const;
    // These throw if the field is missing, or is no number.
    std::string_view text(std::string_view name) const;
    int number(std::string_view name) const;

    std::string_view command() const { return text("cmd"); }
    bool reports_success() const { return find("rc").value_or("0") == "0"; }
    const std::string& line() const { return line_; }

private:
    std::string line_;
};

// One end of a rank's socket. No call blocks, unless it says so.
class Channel {
public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    int descriptor() const { return socket_.get(); }
    bool has_hung_up() const { return hung_up_; }

    // Adds the newline. Returns false if the other side is gone, or has long stopped reading.
    bool send(std::string line) const;
    // The same for a line of any length. Blocks while the other side reads.
    bool send_patiently(std::string line) const;
    // The next message, if the whole of it has arrived.
    std::optional<Message> receive();
    // Blocks until there is something to read, or for at most this long.
    void wait(int milliseconds) const;
    // After an abort. Exiting first would let a peer's complaint about the loss overtake the real cause.
    void wait_to_be_ended() const;

private:
    Descriptor socket_;
    std::string unread_;
    bool hung_up_ = false;
};

// For a process whose last words are followed by the job's end: Hydra drops what it has not yet forwarded.
void let_output_drain();

// A name that no other job has, on this machine or another.
std::string new_job_name();

std::string abort_command(int exit_code);
// What a process exits with for an abort code. Only 0 looks like success, although 256 ends in the same byte.
int exit_status_for(int abort_code);

}  // namespace methane::pmi
