#include "coll/netmod/module.hpp"

namespace methane::coll {
namespace {

std::optional<int> bid(const Shape& ranks) {
    if (ranks.has(Fact::network) && ranks.nodes > 1) return 20;
    return std::nullopt;
}

}  // namespace

Module netmod_module() {
    // Where ranks share nodes a composition is faster, and its leaders come back here.
    constexpr Fact mixed = Fact::two_levels;
    return {.name = "netmod",
            .summary = "Collectives that the netmod runs by itself, between nodes",
            .tables = {scheduled_algorithms(), offloaded_algorithms()},
            .rules = {{.collectives = {Collective::barrier, Collective::allreduce},
                       .use = "netmod",
                       .unless = mixed,
                       .nodes = at_least(2),
                       .bytes = at_most(kibibyte)},
                      // Nothing holds back a root that runs ahead, so its messages must be as cheap to keep
                      // as envelopes.
                      {.collectives = Collective::bcast,
                       .use = "netmod",
                       .unless = mixed,
                       .nodes = at_least(2),
                       .bytes = at_most(128)}},
            .bid = bid};
}

}  // namespace methane::coll
