#pragma once

#include <list>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "tools/mpiexec/poller.hpp"

namespace methane::mpiexec {

// Merges the ranks' output into one of mpiexec's own descriptors, in whole lines.
//
// A line that stays unfinished (a prompt, or a very long one) is shown as far as it goes. Its source then has
// the floor: the others wait for the line's end, but not for ever, since it may be waiting for them.
// Nothing here blocks. When the reader is slow, the ranks' pipes fill up and the ranks wait.
class Output {
public:
    explicit Output(int destination);

    // Returns the end that the rank writes to. `label` goes in front of each of its lines.
    Descriptor add_source(std::string label);
    // A line of mpiexec's own.
    void say(std::string_view sentence);

    // Moves what is due, and says what to wait for next.
    void advance(Poller& poller);
    // Writes as much as the destination takes now.
    void flush();
    // Takes what the pipes hold now, and closes them.
    void close_sources();

    bool has_open_sources() const;
    bool is_flushed() const { return queue_.empty(); }
    // The errno of a failed write, other than the reader's leaving; otherwise 0.
    int write_error() const { return write_error_; }

private:
    struct Source {
        Descriptor pipe;
        std::string label;
        std::string text = {};                 // read, and not yet queued
        Clock::time_point waiting_since = {};  // of the text's first byte
    };

    std::size_t read_from(Source& source);
    void forward(Source& source, Clock::time_point now, Poller& poller);
    void enqueue(Source& source, std::size_t length);
    void end_open_line();
    bool is_backed_up() const;

    int destination_;
    std::size_t longest_write_;
    std::list<Source> sources_;
    std::string queue_;
    Source* open_line_ = nullptr;  // whose unfinished line ends the output so far
    Clock::time_point floor_taken_;
    bool broken_ = false;
    int write_error_ = 0;
};

// Whether two descriptors lead to the same file, pipe or terminal.
bool same_file(int first, int second);

}  // namespace methane::mpiexec
