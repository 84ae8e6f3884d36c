#include "datatype/layout.hpp"

#include <algorithm>

#include "datatype/walk.hpp"

namespace methane {
namespace {

// A body of up to this many runs is copied run by run, across many turns at a time.
constexpr Count most_body_runs = 16;

Count run_count(const Layout& layout) { return layout.is_run() ? 1 : layout.loop->run_count; }

Ref<Loop> loop_over(Loop::Kind kind, const Layout& body, Count turns) {
    Ref<Loop> loop = make_ref<Loop>(kind);
    loop->run_count = turns * run_count(body);
    loop->body = {0, body.size, body.loop};
    if (run_count(body) <= most_body_runs) {
        visit_runs(loop->body, 0, body.size, [&](Count offset, Count size) {
            loop->body_runs.push_back({offset, size, &copier_for(size)});
        });
    }
    return loop;
}

// Whether the next copy starts where the layout's own loop would take its next turn.
bool continues_loop(const Layout& layout, Count stride) {
    const Loop& loop = *layout.loop;
    if (loop.kind != Loop::Kind::strided) return false;
    const Count turns = layout.size / loop.body.size;
    return stride % turns == 0 && stride / turns == loop.stride;
}

bool touch(const Layout& first, const Layout& second) {
    return first.is_run() && second.is_run() && first.offset + first.size == second.offset;
}

bool are_alike(const std::vector<Layout>& parts) {
    return std::all_of(parts.begin(), parts.end(), [&](const Layout& part) {
        return part.size == parts.front().size && part.loop == parts.front().loop;
    });
}

// Short runs of one size copy without a branch, so merging a few of them would cost more than it saves.
bool is_worth_merging(const std::vector<Layout>& parts) {
    constexpr std::size_t break_even_shrinkage = 4;
    std::size_t merged_count = 1;
    for (std::size_t i = 1; i < parts.size(); ++i) merged_count += touch(parts[i - 1], parts[i]) ? 0 : 1;
    const bool is_short = merged_count <= most_body_runs;
    return is_short || merged_count * break_even_shrinkage <= parts.size() || !are_alike(parts);
}

void merge_touching_runs(std::vector<Layout>& parts) {
    auto last = parts.begin();
    for (auto next = last + 1; next != parts.end(); ++next) {
        if (touch(*last, *next)) {
            last->size += next->size;
        } else {
            *++last = *next;
        }
    }
    parts.erase(last + 1, parts.end());
}

Layout joined_alike(const std::vector<Layout>& parts) {
    const Layout& first = parts.front();
    const auto count = static_cast<Count>(parts.size());
    const Count stride = parts[1].offset - first.offset;
    const auto is_uneven = [&](const Layout& part, const Layout& next) {
        return next.offset - part.offset != stride;
    };
    if (std::adjacent_find(parts.begin(), parts.end(), is_uneven) == parts.end())
        return repeated(first, count, stride);

    const Ref<Loop> loop = loop_over(Loop::Kind::indexed, first, count);
    loop->offsets.reserve(parts.size());
    for (const Layout& part : parts) loop->offsets.push_back(part.offset - first.offset);
    return {first.offset, count * first.size, loop};
}

Layout joined_unlike(std::vector<Layout> parts) {
    const Ref<Loop> loop = make_ref<Loop>(Loop::Kind::sequence);
    const Count start = parts.front().offset;
    Count size = 0;
    loop->part_ends.reserve(parts.size());
    for (Layout& part : parts) {
        part.offset -= start;
        size += part.size;
        loop->part_ends.push_back(size);
        loop->run_count += run_count(part);
    }
    loop->parts_are_runs = loop->run_count == static_cast<Count>(parts.size());
    loop->parts = std::move(parts);
    loop->parts.shrink_to_fit();
    return {start, size, loop};
}

}  // namespace

Layout repeated(const Layout& layout, Count count, Count stride) {
    const Count size = count * layout.size;
    if (size == 0) return {};
    if (count == 1) return layout;
    if (layout.is_run() && stride == layout.size) return {layout.offset, size};
    if (!layout.is_run() && continues_loop(layout, stride)) {
        const Layout& body = layout.loop->body;
        return repeated({layout.offset, body.size, body.loop}, size / body.size, layout.loop->stride);
    }
    const Ref<Loop> loop = loop_over(Loop::Kind::strided, layout, count);
    loop->stride = stride;
    loop->sieve = plan_sieve(loop->body_runs, stride, count);
    return {layout.offset, size, loop};
}

Layout repeated_endlessly(const Layout& layout, Count stride) {
    return layout.size == 0 ? layout : repeated(layout, INT64_MAX / layout.size, stride);
}

Layout joined(std::vector<Layout> parts) {
    if (parts.empty()) return {};
    if (is_worth_merging(parts)) merge_touching_runs(parts);
    if (parts.size() == 1) return parts.front();
    return are_alike(parts) ? joined_alike(parts) : joined_unlike(std::move(parts));
}

}  // namespace methane
