#include "coll/algorithms/engines/butterflies.hpp"

#include "coll/algorithms/engines/batch.hpp"

namespace methane::coll::basic {

Task fold_guest(View view, const Butterfly& butterfly, Reduction job) {
    const GroupFold fold(job, 0, 2);
    co_await view.receive(fold.landing(1), butterfly.guest());
    fold.finish();
}

Task fold_to_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Reduction job) {
    if (butterfly.steps() == 0) copy(job.input, job.result);
    ConstBuffer held = job.input;
    Scratch held_memory;
    Batch batch(view);
    for (int step = 0; step < butterfly.steps(); ++step) {
        const Butterfly::Group group = butterfly.group(step);
        const auto share_of = [&](int place) {
            return cuts.of(held, group.slots_of(place), group.slots.first);
        };
        const bool is_last = step + 1 == butterfly.steps();
        const ConstBuffer mine = share_of(group.my_place);
        Scratch kept_memory = is_last ? Scratch() : Scratch(mine);
        const Buffer kept = is_last ? job.result : kept_memory.buffer();
        const GroupFold fold({mine, kept, job.op}, group.my_place, group.width);
        for (int turn = 1; turn < group.width; ++turn) {
            const int place = group.place_after(turn), peer = butterfly.peer(group, place);
            batch.receive(fold.landing(place), peer);
            batch.send(share_of(place), peer);
        }
        co_await batch.finish();
        fold.finish();
        held = kept;
        held_memory = std::move(kept_memory);
    }
}

Task scatter_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Buffer whole) {
    const int my_slot = butterfly.slot_of(butterfly.me());
    Batch batch(view);
    for (int step = 0; step < butterfly.steps(); ++step) {
        const Butterfly::Group group = butterfly.group(step);
        const Range mine = group.slots_of(group.my_place);
        if (mine.first != my_slot) continue;  // nobody in this group has anything yet
        if (group.my_place != 0) {
            batch.receive(cuts.of(whole, mine), butterfly.peer(group, 0));
        } else {
            for (int place = 1; place < group.width; ++place) {
                batch.send(cuts.of(whole, group.slots_of(place)), butterfly.peer(group, place));
            }
        }
        co_await batch.finish();
    }
}

Task collect_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Buffer whole, Collect goal) {
    const int my_slot = butterfly.slot_of(butterfly.me());
    Batch batch(view);
    for (int step = butterfly.steps() - 1; step >= 0; --step) {
        const Butterfly::Group group = butterfly.group(step);
        const Range mine = group.slots_of(group.my_place);
        const auto wants = [&](int place) {
            const bool on_scatter_path = place == 0 && mine.first == my_slot;
            if (goal == Collect::everywhere) return true;
            return goal == Collect::at_member_zero ? on_scatter_path : !on_scatter_path;
        };
        for (int turn = 1; turn < group.width; ++turn) {
            const int place = group.place_after(turn), peer = butterfly.peer(group, place);
            if (wants(group.my_place)) batch.receive(cuts.of(whole, group.slots_of(place)), peer);
            if (wants(place)) batch.send(cuts.of(whole, mine), peer);
        }
        co_await batch.finish();
    }
}

Task fold_and_collect(View view, const Butterfly& butterfly, Reduction job, Collect goal) {
    if (butterfly.is_guest()) {
        co_await view.send(job.input, butterfly.host());
        if (goal == Collect::everywhere) co_await view.receive(job.result, butterfly.host());
        co_return;
    }
    if (butterfly.guest() != Butterfly::nobody) {
        co_await fold_guest(view, butterfly, job);
        job.input = job.result;
    }
    const Cuts cuts(job.input.count, butterfly.members());
    const Reduction to_my_slot{job.input, cuts.of(job.result, butterfly.slot_of(butterfly.me())), job.op};
    co_await fold_to_slots(view, butterfly, cuts, to_my_slot);
    co_await collect_slots(view, butterfly, cuts, job.result, goal);
    if (goal == Collect::everywhere) co_await view.send(job.result, butterfly.guest());
}

}  // namespace methane::coll::basic
