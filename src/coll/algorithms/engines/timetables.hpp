// Broadcasts and reductions that follow a Timetable of the given kind, round by round.
#pragma once

#include "coll/algorithms/engines/batch.hpp"
#include "coll/algorithms/engines/cuts.hpp"
#include "coll/algorithms/engines/folding.hpp"
#include "coll/schedules/timetable.hpp"
#include "coll/task.hpp"

namespace methane::coll::basic {

// A round starts as soon as the segments that it sends are there, so that its latency hides behind the round
// before. All ranks must have elements of the same size.
template <typename Kind>
Task spread_by(View view, int root, Buffer data, Count segment) {
    const Segments segments(data, segment);
    if (view.size() == 1 || segments.number() == 0) co_return;
    const Kind timetable(view.rank(), view.size(), root, segments.number());
    Transfers arrivals(segments.number());
    const auto post_receives = [&](Count index) {
        if (index >= timetable.rounds()) return;
        const Timetable::Round round = timetable.round(index);
        for (const auto& move : round.receives) {
            arrivals[move.segment] = view.post_receive(segments.of(data, move.segment), move.peer);
        }
    };
    Batch sends(view), earlier_sends(view);
    post_receives(0);
    for (Count index = 0; index < timetable.rounds(); ++index) {
        post_receives(index + 1);
        std::swap(sends, earlier_sends);
        co_await sends.finish();
        const Timetable::Round round = timetable.round(index);
        for (const auto& move : round.sends) {
            co_await view.wait(arrivals[move.segment]);
            sends.send(segments.of(data, move.segment), move.peer);
        }
    }
    co_await view.wait_all(arrivals);
    co_await earlier_sends.finish();
    co_await sends.finish();
}

// Runs the timetable backwards, so the op must commute. Every rank needs a result, for its partial sums.
// The root's gets the total.
template <typename Kind>
Task fold_by(View view, int root, Reduction job, Count segment) {
    const Segments segments(job.input, segment);
    if (view.size() == 1) copy(job.input, job.result);
    if (view.size() == 1 || segments.number() == 0) co_return;
    const Kind timetable(view.rank(), view.size(), root, segments.number());
    const Spares landings(segments.of(job.input, 0), Timetable::most_moves);
    Vector<ConstBuffer> partials;  // in the input until something is added to them
    partials.reserve(segments.number());
    for (Count index = 0; index < segments.number(); ++index)
        partials.push_back(segments.of(job.input, index));
    Batch batch(view);
    for (Count index = timetable.rounds() - 1; index >= 0; --index) {
        const Timetable::Round round = timetable.round(index);
        const auto& arrivals = round.sends;
        const auto landing = [&](int move) { return landings.like(partials[arrivals[move].segment], move); };
        for (int move = 0; move < arrivals.size(); ++move) batch.receive(landing(move), arrivals[move].peer);
        for (const auto& move : round.receives) batch.send(partials[move.segment], move.peer);
        co_await batch.finish();
        for (int move = 0; move < arrivals.size(); ++move) {
            const Buffer sum = segments.of(job.result, arrivals[move].segment);
            combine(*job.op, landing(move), partials[arrivals[move].segment], sum);
            partials[arrivals[move].segment] = sum;
        }
    }
}

}  // namespace methane::coll::basic
