#include "diagnosis/trace_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "pmi/escapes.hpp"

namespace methane::diagnosis {
namespace {

std::string action_on(const std::string& path) { return "write the trace " + path; }

// Exact, so that an event never seems to start before its predecessor has ended.
std::string microseconds(Nanoseconds time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

}  // namespace

TraceFile::TraceFile(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666), action_on(path_)) {}

void TraceFile::write(std::string_view text) const { file_.write_all(text, action_on(path_)); }

void TraceFile::begin() {
    if (ftruncate(file_.get(), 0) < 0 && errno != EINVAL)
        throw_system_error(action_on(path_));  // EINVAL: a pipe
    write(R"({"displayTimeUnit":"ns","traceEvents":[)");
}

// Perfetto takes process 0 for the idle task, so the ids start at 1.
void TraceFile::add_rank(const RankProfile& rank) {
    ids_of_threads_.clear();
    write(fmt::format(R"({2}
{{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {1} on {3}"}}}},
{{"ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{1}}}}})",
                      rank.rank + 1, rank.rank, rank.rank == 0 ? "" : ",", pmi::escaped(rank.host)));
}

void TraceFile::add_events(const RankProfile& rank, std::span<const TraceEvent> events, Nanoseconds origin) {
    std::string text;
    for (const TraceEvent& event : events) {
        const auto [thread, is_new] = ids_of_threads_.try_emplace(event.thread, next_id_);
        if (is_new)
            text += fmt::format(
                ",\n"
                R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"thread {}"}}}})",
                rank.rank + 1, next_id_++, event.thread);
        std::string arguments;
        if (event.bytes >= 0) arguments += fmt::format(R"(,"bytes":{})", event.bytes);
        if (event.peer >= 0) arguments += fmt::format(R"(,"peer":{})", event.peer);
        if (event.repeats > 1) arguments += fmt::format(R"(,"calls":{})", event.repeats);
        text += fmt::format(
            ",\n"
            R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
            rank.calls.at(event.call).name, rank.rank + 1, thread->second,
            microseconds(std::max<Nanoseconds>(event.start - origin, 0)),
            microseconds(event.end - event.start), arguments.erase(0, 1));
    }
    write(text);
}

void TraceFile::end() { write("\n]}\n"); }

}  // namespace methane::diagnosis
