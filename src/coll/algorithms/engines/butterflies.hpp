// Vectors that are split and collected along a butterfly. Only members call these; `cuts` go by slot.
#pragma once

#include "coll/algorithms/engines/cuts.hpp"
#include "coll/algorithms/engines/folding.hpp"
#include "coll/schedules/butterfly.hpp"
#include "coll/task.hpp"
#include "coll/view.hpp"

namespace methane::coll::basic {

// For a member with a guest, which sends its input: result = input op the guest's input.
Task fold_guest(View view, const Butterfly& butterfly, Reduction job);

// A reduce-scatter. The result is for this member's slot, and may be that part of the input.
Task fold_to_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Reduction job);

// Member 0 has the whole vector. Each other one gets its slot, and those that it passes on.
Task scatter_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Buffer whole);

enum class Collect {
    everywhere,
    at_member_zero,
    what_scatter_left_out,  // everywhere, but nobody receives what scatter_slots() has brought it
};

// Each member starts with its own slot in place.
Task collect_slots(View view, const Butterfly& butterfly, const Cuts& cuts, Buffer whole, Collect goal);

// For members and guests alike: Rabenseifner's reduction. Members need a result of full length.
Task fold_and_collect(View view, const Butterfly& butterfly, Reduction job, Collect goal);

}  // namespace methane::coll::basic
