// One rank's own way between memory and the file. It takes the file a window at a time, each in one of three
// ways:
//   calls    a system call for each run of bytes;
//   sieve    one read of the whole window, gaps included, and for a write one write back;
//   mapping  loads and stores in the page cache, which touch only the rank's own bytes.
//
// A sieved write would undo what another rank writes into its gaps meanwhile. So local files are never
// written that way, and every write to a remote file takes a lock.
#pragma once

#include "io/hints.hpp"
#include "io/storage.hpp"
#include "io/user_data.hpp"
#include "io/view.hpp"

namespace methane::io {

// The file's side of an access.
struct Target {
    Storage* storage;
    const View* view;
    Range range;
    Direction direction;
    Hints::Policy policy;
};

class Transfer {
public:
    // `is_locked` says that the caller holds a lock on all of it.
    Transfer(const Target& target, UserData& data, bool is_locked = false);

    // A read is also done at the end of the file.
    bool done() const { return rest_.size == 0; }
    // Moves a few megabytes at most.
    void step();
    void run() {
        while (!done()) step();
    }

private:
    struct Window {
        Range range;
        Extent extent;
        Count runs;
    };

    bool writes() const { return target_.direction == Direction::write; }
    Window next_window() const;
    bool suits_sieve(const Window& window) const;
    bool needs_mapping(const Window& window) const;
    bool suits_mapping(const Window& window) const;

    // These return the bytes that they moved.
    Count move(const Window& window);
    Count call_for_each_run(Range range);
    Count call_for_each_run(Range range, std::byte* memory) const;
    Count sieve(const Window& window);
    std::optional<Count> try_mapping(const Window& window, Storage::Mapping::Pages pages);

    bool is_backed(const Window& window);
    void copy(std::byte* image, Count place, Range range);

    Target target_;
    UserData& data_;
    Range rest_;
    bool ascends_, takes_locks_;
    Count known_length_ = 0;         // the file is at least so long
    int windows_until_mapping_ = 0;  // after one that had small pages
};

}  // namespace methane::io
