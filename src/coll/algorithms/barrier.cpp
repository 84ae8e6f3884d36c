#include "coll/algorithms/tables.hpp"

namespace methane::coll {
namespace {

// ceil(log2 p) rounds. After each, a rank has heard, directly or not, from twice as many of those before it.
Task dissemination(View view, Barrier, const Parameters&) {
    const Buffer nothing;
    for (int distance = 1; distance < view.size(); distance *= 2) {
        const int to = view.wrap(view.rank() + distance), from = view.wrap(view.rank() - distance);
        co_await view.exchange(nothing, to, nothing, from);
    }
}

constexpr Algorithm rows[] = {
    {.name = "dissemination", .summary = "The fewest rounds for any number of ranks", .run = dissemination},
};

}  // namespace

Table barrier_algorithms() { return rows; }

}  // namespace methane::coll
