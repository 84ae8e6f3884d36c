#include "diagnosis/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace methane::diagnosis {
namespace {

std::string time_text(Nanoseconds time) {
    const auto nanoseconds = static_cast<double>(time);
    if (time >= 1'000'000'000) return fmt::format("{:.2f} s", nanoseconds / 1e9);
    if (time >= 1'000'000) return fmt::format("{:.1f} ms", nanoseconds / 1e6);
    return fmt::format("{:.1f} us", nanoseconds / 1e3);
}

std::string bytes_text(Count bytes) {
    constexpr std::string_view units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    while (bytes >> (10 * unit) >= kibibyte) ++unit;
    const Count size = Count{1} << (10 * unit);
    if (bytes % size == 0) return fmt::format("{} {}", bytes / size, units[unit]);
    return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(size), units[unit]);
}

double percent(Nanoseconds part, Nanoseconds whole) {
    return whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string size_class_text(int size_class) {
    const auto most_of = [](int number) { return Count{1} << (3 * number); };
    if (size_class == 0) return "0 B";
    if (size_class == size_classes - 1) return "over " + bytes_text(most_of(size_class - 1));
    return "up to " + bytes_text(most_of(size_class));
}

void add_counts(std::map<std::string, NamedCount>& totals, const std::vector<NamedCount>& counts) {
    for (const NamedCount& each : counts) {
        if (each.count == 0) continue;
        totals[each.name].count += each.count;
        totals[each.name].bytes += each.bytes;
    }
}

}  // namespace

void Summary::Spread::add(Nanoseconds time, int rank) {
    total += time;
    ++ranks;
    if (time < least) least_rank = rank;
    if (time > most) most_rank = rank;
    least = std::min(least, time);
    most = std::max(most, time);
}

void Summary::add(const RankProfile& rank) {
    ++ranks_;
    hosts_.insert(rank.host);
    Nanoseconds inside = 0;
    for (const CallTotals& own : rank.calls) {
        Call& call = calls_[own.name];
        call.calls += own.calls;
        call.bytes += own.bytes;
        call.time.add(own.time, rank.rank);
        inside += own.time;
    }
    const Nanoseconds elapsed = rank.end - rank.start;
    elapsed_.add(elapsed, rank.rank);
    inside_.add(inside, rank.rank);
    outside_.add(std::max<Nanoseconds>(elapsed - inside, 0), rank.rank);  // threads may overlap in MPI
    for (std::size_t index = 0; index < std::min(sizes_.size(), rank.sizes.size()); ++index)
        sizes_[index] += rank.sizes[index];
    add_counts(paths_, rank.paths);
    add_counts(algorithms_, rank.algorithms);
}

std::string Summary::call_table() const {
    std::vector<std::pair<std::string, Call>> calls(calls_.begin(), calls_.end());
    std::stable_sort(calls.begin(), calls.end(), [](const auto& one, const auto& other) {
        return one.second.time.total > other.second.time.total;
    });
    constexpr std::string_view row = "{:<28} {:>11} {:>10} {:>7} {:>10} {:>10} {:>10} {}\n";
    std::string text = "\n" + fmt::format(row, "Time in MPI by call", "calls", "bytes", "of MPI", "least",
                                          "mean", "most", "(rank)");
    for (const auto& [name, call] : calls) {
        const Spread& time = call.time;
        text += fmt::format(row, "  " + name, call.calls, call.bytes > 0 ? bytes_text(call.bytes) : "-",
                            fmt::format("{:.1f}%", percent(time.total, inside_.total)),
                            time_text(time.ranks < ranks_ ? 0 : time.least), time_text(time.total / ranks_),
                            time_text(time.most), fmt::format("({})", time.most_rank));
    }
    return calls.empty() ? "" : text;
}

std::string Summary::size_table() const {
    constexpr std::string_view row = "{:<28} {:>14} {:>11} {:>11} {:>11}\n";
    std::string rows;
    for (int size_class = 0; size_class < size_classes; ++size_class) {
        const Count* const calls = &sizes_[std::size_t{families_with_sizes} * size_class];
        if (std::any_of(calls, calls + families_with_sizes, [](Count count) { return count > 0; }))
            rows +=
                fmt::format(row, "  " + size_class_text(size_class), calls[0], calls[1], calls[2], calls[3]);
    }
    if (rows.empty()) return "";
    return "\n" + fmt::format(row, "Message sizes", "point-to-point", "collective", "one-sided", "file") +
           rows;
}

std::string Summary::imbalance() const {
    const auto row = [&](std::string_view title, const Spread& time) {
        return fmt::format("  {:<12} least {} (rank {}), mean {}, most {} (rank {})\n", title,
                           time_text(time.least), time.least_rank, time_text(time.total / ranks_),
                           time_text(time.most), time.most_rank);
    };
    const Nanoseconds mean = outside_.total / ranks_;
    return fmt::format("\nImbalance: rank {} computes {:.0f}% longer than the mean\n{}{}", outside_.most_rank,
                       percent(outside_.most - mean, mean), row("outside MPI", outside_),
                       row("in MPI", inside_));
}

std::string Summary::text() const {
    std::string text = fmt::format("Methane profile of {} on {}: {}, {:.1f}% of it in MPI\n",
                                   counted(ranks_, "rank"), counted(hosts_.size(), "host"),
                                   time_text(elapsed_.most), percent(inside_.total, elapsed_.total));
    text += call_table() + size_table() + (ranks_ > 1 ? imbalance() : "");
    if (!paths_.empty()) text += fmt::format("\n{:<28} {:>11} {:>10}\n", "Paths", "messages", "bytes");
    for (const auto& [name, path] : paths_)
        text += fmt::format("  {:<26} {:>11} {:>10}\n", name, path.count, bytes_text(path.bytes));
    if (!algorithms_.empty()) text += fmt::format("\n{:<50} {:>11}\n", "Algorithms", "runs");
    for (const auto& [name, algorithm] : algorithms_)
        text += fmt::format("  {:<48} {:>11}\n", name, algorithm.count);
    return text;
}

}  // namespace methane::diagnosis
