#include "datatype/layout.hpp"

#include <algorithm>

#include "datatype/walk.hpp"

namespace methane {
namespace {

// A body of up to this many runs is copied run by run, across many turns at a time.
constexpr Count most_body_runs = 16;

Count run_count(const Layout& layout) { return layout.is_run() ? 1 : layout.loop->run_count; }

[[gnu::always_inline]] inline Ref<Loop> loop_over(Loop::Kind kind, const Layout& body, Count turns) {
    Ref<Loop> loop = make_ref<Loop>(kind);
    loop->run_count = turns * run_count(body);
    loop->body.size = body.size;
    loop->body.loop = body.loop;
    if (body.is_run()) {
        loop->body_runs.push_back({0, body.size, &copier_for(body.size)});
    } else if (run_count(body) <= most_body_runs) {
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

// Short runs of one size copy without a branch, so merging a few of them would cost more than it saves.
bool is_worth_merging(Count run_size, const PooledVector<Count>& offsets) {
    constexpr std::size_t break_even_shrinkage = 4;
    std::size_t merged_count = 1;
    for (std::size_t i = 1; i < offsets.size(); ++i)
        merged_count += offsets[i - 1] + run_size == offsets[i] ? 0 : 1;
    const bool is_short = merged_count <= most_body_runs;
    return merged_count < offsets.size() &&
           (is_short || merged_count * break_even_shrinkage <= offsets.size());
}

bool are_parts_alike(const Loop& sequence) {
    const auto& parts = sequence.parts;
    const auto& loops = sequence.part_loops;
    const auto differ_in_size = [](const Run& one, const Run& next) { return one.size != next.size; };
    return std::adjacent_find(parts.begin(), parts.end(), differ_in_size) == parts.end() &&
           (loops.empty() || std::count(loops.begin(), loops.end(), loops[0]) == std::ssize(parts));
}

}  // namespace

[[gnu::flatten]] Layout repeated(const Layout& layout, Count count, Count stride) {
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

Layout repeated_at(const Layout& layout, PooledVector<Count> displacements) {
    const Count count = std::ssize(displacements);
    if (count == 0 || layout.size == 0) return {};
    const Count first = displacements[0], stride = count > 1 ? displacements[1] - first : 0;
    const auto is_uneven = [&](Count one, Count next) { return next - one != stride; };
    if (std::adjacent_find(displacements.begin(), displacements.end(), is_uneven) == displacements.end())
        return repeated({layout.offset + first, layout.size, layout.loop}, count, stride);

    if (layout.is_run() && is_worth_merging(layout.size, displacements)) {
        Joiner joiner(count);
        for (const Count displacement : displacements) joiner.add(layout, displacement);
        return joiner.finish();
    }
    const Ref<Loop> loop = loop_over(Loop::Kind::indexed, layout, count);
    for (Count& displacement : displacements) displacement -= first;
    loop->offsets = std::move(displacements);
    return {layout.offset + first, count * layout.size, loop};
}

void Joiner::add_loop(Loop& sequence, const Layout& part, Count displacement) {
    sequence.part_loops.resize(sequence.parts.size());
    sequence.part_loops.push_back(part.loop);
    sequence.parts.push_back({part.offset + displacement, part.size});
}

Layout Joiner::finished(Loop& sequence) {
    auto& parts = sequence.parts;
    if (parts.size() <= 1) return parts.empty() ? Layout{} : sequence.part(0);
    const Count start = parts[0].offset;
    if (are_parts_alike(sequence)) {
        PooledVector<Count> displacements(parts.size());
        for (std::size_t i = 0; i < parts.size(); ++i) displacements[i] = parts[i].offset - start;
        return repeated_at(sequence.part(0), std::move(displacements));
    }
    parts.shrink_to_fit();
    Count size = 0;
    Count* next_end = sequence.part_ends.extend(parts.size());
    for (Run& part : parts) {
        part.offset -= start;
        *next_end++ = size += part.size;
    }
    sequence.run_count = std::ssize(parts);
    for (const Ref<const Loop>& inner : sequence.part_loops)
        sequence.run_count += inner ? inner->run_count - 1 : 0;
    return {start, size, &sequence};
}

}  // namespace methane
