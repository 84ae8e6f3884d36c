#include "tools/tune/report.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "coll/selection/catalog.hpp"
#include "config.h"

namespace methane::tune {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Methane tuning report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h2 { border-top: 1px solid #d5dae1; padding-top: .8em; margin-bottom: .3em }
h2 small { font-weight: normal; color: #5a6472 }
nav a { margin-right: .8em }
section > div { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: start; overflow-x: auto }
svg { width: 540px; max-width: 100% }
svg text { font-size: 12px; fill: #5a6472 }
table { border-collapse: collapse; font-size: 13px; margin-top: 1em }
th, td { padding: .2em .7em; text-align: right; white-space: nowrap; border-bottom: 1px solid #e8ebef }
.name { text-align: left }
.grid { stroke: #e8ebef }
.other { color: #b3bac4 } .default { color: #c2570c } .tuned { color: #0b6bcb }
polyline { fill: none; stroke: currentColor; stroke-width: 2.5 }
circle { fill: currentColor }
g.other polyline { stroke-width: 1 } g.other:hover { color: #1c2430 }
g.tuned polyline { stroke-dasharray: 6 4 }
</style>
<h1>Methane tuning report</h1>
)";

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        switch (letter) {
            case '&': safe += "&amp;"; break;
            case '<': safe += "&lt;"; break;
            case '>': safe += "&gt;"; break;
            case '"': safe += "&quot;"; break;
            default: safe += letter;
        }
    }
    return safe;
}

struct Mark {
    Count bytes;
    Timing timing;
};
using Curve = std::vector<Mark>;

// A curve for each row, through the best of its parameters at each size.
std::map<std::string_view, Curve> curves_of_rows(std::span<const Point> points) {
    std::map<std::string_view, Curve> curves;
    for (const Point& point : points) {
        for (const Timing timing : point.candidates) {
            Curve& curve = curves[timing.choice->algorithm->name];
            if (curve.empty() || curve.back().bytes != point.bytes) curve.push_back({point.bytes, timing});
            if (timing.seconds < curve.back().timing.seconds) curve.back().timing = timing;
        }
    }
    return curves;
}

Curve curve_of(std::span<const Point> points, Timing Point::*timing) {
    Curve curve;
    for (const Point& point : points) curve.push_back({point.bytes, point.*timing});
    return curve;
}

// Both axes are logarithmic. That of time spans whole decades.
class Plot {
public:
    explicit Plot(std::span<const Point> points) : points_(points) {
        for (const Point& point : points) {
            include(point.usual);
            include(point.tuned);
            for (const Timing timing : point.candidates) include(timing);
        }
    }

    std::string svg() const {
        std::string body = axes();
        for (const auto& [name, curve] : curves_of_rows(points_)) body += drawn(curve, "other", name, 2);
        body += drawn(curve_of(points_, &Point::usual), "default", "default", 4.5);
        body += drawn(curve_of(points_, &Point::tuned), "tuned", "tuned", 3);
        return fmt::format(
            "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Time of one {} by size\">\n{}</svg>\n",
            width, height, name_of(points_.front().collective), body);
    }

private:
    static constexpr int width = 540, height = 300, left = 56, right = width - 8, top = 12,
                         bottom = height - 42;

    void include(Timing timing) {
        const int decade = int(std::floor(std::log10(timing.seconds)));
        lowest_decade_ = std::min(lowest_decade_, decade);
        highest_decade_ = std::max(highest_decade_, decade + 1);
    }

    double x_of(Count bytes) const {
        const auto first = double(points_.front().bytes), last = double(points_.back().bytes);
        const double share = first == last ? 0.5 : std::log(double(bytes) / first) / std::log(last / first);
        return std::lerp(left + 16.0, right - 16.0, share);
    }

    double y_of(double seconds) const {
        return std::lerp(double{bottom}, double{top},
                         (std::log10(seconds) - lowest_decade_) / (highest_decade_ - lowest_decade_));
    }

    static std::string label(double x, double y, std::string_view anchor, std::string_view text) {
        return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                           text);
    }

    std::string axes() const {
        std::string svg;
        for (int decade = lowest_decade_; decade <= highest_decade_; ++decade) {
            const double seconds = std::pow(10.0, decade), y = y_of(seconds);
            svg += fmt::format("<path class=\"grid\" d=\"M{} {:.1f}H{}\"/>", left, y, right);
            svg += label(left - 6, y + 4, "end", time_text(seconds));
        }
        double free_from = 0;  // labels of close sizes would overlap
        for (const Point& point : points_) {
            const double x = x_of(point.bytes);
            if (x < free_from) continue;
            svg += label(x, bottom + 18, "middle", size_text(point.bytes));
            free_from = x + 48;
        }
        return svg + label((left + right) / 2.0, bottom + 36, "middle", "bytes");
    }

    std::string drawn(const Curve& curve, std::string_view style, std::string_view title,
                      double radius) const {
        std::string corners, dots;
        for (const auto& [bytes, timing] : curve) {
            const double x = x_of(bytes), y = y_of(timing.seconds);
            corners += fmt::format("{:.1f},{:.1f} ", x, y);
            dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}: {}</title></circle>)", x,
                                y, radius, escaped(text_of(*timing.choice)), time_text(timing.seconds));
        }
        return fmt::format("<g class=\"{}\"><title>{}</title><polyline points=\"{}\"/>{}</g>\n", style,
                           escaped(title), corners, dots);
    }

    std::span<const Point> points_;
    int lowest_decade_ = INT32_MAX, highest_decade_ = INT32_MIN;
};

std::string cells_of(Timing timing) {
    return fmt::format(R"(<td class="name">{}<td>{})", escaped(text_of(*timing.choice)),
                       time_text(timing.seconds));
}

std::string table_of(std::span<const Point> points) {
    std::string table =
        "<table>\n<tr><th>Bytes<th class=\"name default\">Default<th>Time<th class=\"name tuned\">Tuned"
        "<th>Time<th>Gain\n";
    for (const Point& point : points) {
        table +=
            fmt::format("<tr><td>{}{}{}\n", size_text(point.bytes), cells_of(point.usual),
                        point.improved() ? fmt::format("{}<td>{:.2f}x", cells_of(point.tuned), point.gain())
                                         : R"(<td class="name" colspan="3">the default stays)");
    }
    return table + "</table>\n";
}

}  // namespace

std::string html_report(const Results& results) {
    std::string links, sections;
    for (const std::span<const Point> points : by_collective(results)) {
        const std::string_view name = name_of(points.front().collective);
        links += fmt::format("<a href=\"#{0}\">{0}</a>\n", name);
        sections += fmt::format(
            "<section id=\"{0}\">\n<h2>{0} <small>{1:.2f}x</small></h2>\n<div>\n{2}{3}</div>\n</section>\n",
            name, mean_gain(points), Plot(points).svg(), table_of(points));
    }
    return fmt::format(R"({}<p>{} with {}. {}</p>
<p>The plots show the median time of one blocking call: <b class="default">the default</b> (solid),
<b class="tuned">the tuned choice</b> (dashed), and each algorithm in grey. Point at a dot for its name.
A grey dot below the tuned curve was not confirmed to be faster.</p>
<nav>
{}</nav>
{}</html>
)",
                       head, PACKAGE_STRING, setup_text(results.setup), escaped(conclusion(results)), links,
                       sections);
}

}  // namespace methane::tune
