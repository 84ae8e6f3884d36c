#include "tools/tune/results.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "coll/selection/catalog.hpp"

namespace methane::tune {
namespace {

using coll::Fact;

// A measurement says nothing of sizes that are further away than this factor.
constexpr Count reach = 4;

Count midpoint(const Point& lower, const Point& upper) {
    return static_cast<Count>(std::sqrt(double(lower.bytes) * double(upper.bytes)));
}

coll::Interval sizes_near(std::span<const Point> points, std::size_t index) {
    const Point& point = points[index];
    if (point.bytes == 0) return {};
    coll::Interval sizes{point.bytes <= 8 ? 0 : point.bytes / reach, point.bytes * reach};
    if (index > 0) sizes.least = std::max(sizes.least, midpoint(points[index - 1], point) + 1);
    if (index + 1 < points.size()) sizes.most = std::min(sizes.most, midpoint(point, points[index + 1]));
    return sizes;
}

coll::Rule calls_like(const Setup& setup, coll::Collective collective) {
    const Fact transport = setup.nodes == 1 ? Fact::shared_memory : Fact::network;
    return {.collectives = collective,
            .when = transport | Fact::commutative | Fact::predefined_op | Fact::blocking,
            .ranks = {setup.ranks, setup.ranks},
            .nodes = setup.nodes > 0 ? coll::Interval{setup.nodes, setup.nodes} : coll::Interval{}};
}

}  // namespace

std::vector<std::span<const Point>> by_collective(const Results& results) {
    std::vector<std::span<const Point>> groups;
    for (const Point& point : results.points) {
        if (groups.empty() || groups.back().front().collective != point.collective) {
            groups.emplace_back(&point, 1);
        } else {
            groups.back() = {groups.back().data(), groups.back().size() + 1};
        }
    }
    return groups;
}

double mean_gain(std::span<const Point> points) {
    double logarithms = 0;
    for (const Point& point : points) logarithms += std::log(point.gain());
    return std::exp(logarithms / double(points.size()));
}

std::vector<coll::TunedRule> rules_for(const Results& results) {
    std::vector<coll::TunedRule> rules;
    for (const std::span<const Point> points : by_collective(results)) {
        for (std::size_t index = 0; index < points.size(); ++index) {
            const Point& point = points[index];
            if (!point.improved()) continue;
            const coll::Interval sizes = sizes_near(points, index);
            // Equal choices are one object, and each belongs to one collective.
            if (!rules.empty() && rules.back().choice == point.tuned.choice &&
                rules.back().rule.bytes.most == sizes.least - 1) {
                rules.back().rule.bytes.most = sizes.most;
                continue;
            }
            rules.push_back(
                {point.collective, point.tuned.choice, calls_like(results.setup, point.collective)});
            rules.back().rule.bytes = sizes;
        }
    }
    return rules;
}

std::string size_text(Count bytes) {
    if (bytes > 0 && bytes % mebibyte == 0) return fmt::format("{}M", bytes / mebibyte);
    if (bytes > 0 && bytes % kibibyte == 0) return fmt::format("{}K", bytes / kibibyte);
    return std::to_string(bytes);
}

std::string time_text(double seconds) {
    // The limits are those at which three digits round to 1000.
    if (seconds < 999.5e-9) return fmt::format("{:.3g} ns", seconds * 1e9);
    if (seconds < 999.5e-6) return fmt::format("{:.3g} us", seconds * 1e6);
    if (seconds < 999.5e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
    return fmt::format("{:.3g} s", seconds);
}

std::string setup_text(const Setup& setup) {
    if (setup.nodes == 0) return fmt::format("{} ranks without shared memory", setup.ranks);
    return fmt::format("{} ranks on {}", setup.ranks, counted(setup.nodes, "node"));
}

std::string conclusion(const Results& results) {
    int improved = 0, untimed = 0;
    for (const Point& point : results.points) {
        improved += point.improved();
        untimed += point.untimed;
    }
    std::string text = fmt::format(
        "Another algorithm beat the default in {} of {}. The gain over the defaults is {:.2f}x "
        "(geometric mean of all cases).\n",
        improved, counted(results.points.size(), "case"), mean_gain(results.points));
    if (untimed > 0 || results.skipped > 0)
        text += fmt::format("Time ran out for {} and {}; --seconds allows more.\n",
                            counted(untimed, "candidate"), counted(results.skipped, "whole case"));
    return text;
}

std::string summary(const Results& results) {
    constexpr std::string_view columns = "{:<21}{:>8}  {:<28}{:>8}  {:<28}{:>8}{:>8}\n";
    std::string table;
    for (const Point& point : results.points) {
        if (!point.improved()) continue;
        if (table.empty())
            table = fmt::format(columns, "collective", "bytes", "default", "time", "tuned", "time", "gain");
        table += fmt::format(columns, name_of(point.collective), size_text(point.bytes),
                             text_of(*point.usual.choice), time_text(point.usual.seconds),
                             text_of(*point.tuned.choice), time_text(point.tuned.seconds),
                             fmt::format("{:.2f}x", point.gain()));
    }
    return table + conclusion(results);
}

}  // namespace methane::tune
