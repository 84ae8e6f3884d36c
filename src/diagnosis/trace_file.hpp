#pragma once

#include <map>
#include <span>
#include <string>

#include "base/descriptor.hpp"
#include "diagnosis/profile.hpp"

namespace methane::diagnosis {

// A trace in Chrome's JSON format, which Perfetto opens. A rank is a process in it. It is written as the
// events come, so it takes no memory. All calls throw if the file cannot be written.
class TraceFile {
public:
    // Opens it at once, so that a bad path fails before the job has run, but leaves its contents for now.
    explicit TraceFile(std::string path);

    const std::string& path() const { return path_; }

    void begin();
    void add_rank(const RankProfile& rank);
    // `origin` is the time on the rank's clock that is shown as 0.
    void add_events(const RankProfile& rank, std::span<const TraceEvent> events, Nanoseconds origin);
    void end();

private:
    void write(std::string_view text) const;

    std::string path_;
    Descriptor file_;
    // Viewers take a thread's id to be unique, but hosts may use the same ones.
    std::map<int, int> ids_of_threads_;  // of the latest rank
    int next_id_ = 1 << 24;
};

}  // namespace methane::diagnosis
