#pragma once

#include <string>
#include <vector>

#include "coll/selection/policy.hpp"

namespace methane::coll {

struct Explanation {
    const Choice* choice = nullptr;
    std::string reason;                    // "a rule of the basic module (8 or more ranks)"
    std::vector<std::string> passed_over;  // "ring, from METHANE_COLL_ALLREDUCE: it needs a commutative op"
};

// Chooses algorithms for one set of ranks. It needs no running job.
class Selector {
public:
    // `ranks` gives their number, nodes and facts. One that `reports` serves METHANE_VERBOSE.
    Selector(const Policy& policy, const Shape& ranks, bool reports = false);

    const Choice& choose(const Shape& shape, bool is_stage, const Choice* wanted = nullptr);
    Explanation explain(const Shape& shape, bool is_stage = false);
    // "smp bids 50, basic bids 0, shmem declines"
    std::string bids() const;

private:
    // The candidates that these ranks can match, in their order of precedence.
    const std::vector<const Candidate*>& plan(Collective collective);
    const Candidate& pick(const Shape& shape, bool is_stage, std::vector<std::string>* passed_over);
    Shape visible_part(Shape shape) const;
    std::string source_of(const Candidate& candidate, Collective collective) const;
    void report(const Shape& shape, bool is_stage, const Choice* refused);

    const Policy& policy_;
    Shape ranks_;
    bool reports_;
    std::array<std::vector<const Candidate*>, collective_count> plans_;
    std::vector<std::string> reported_;
};

// The shape of a blocking call with a predefined op, where ranks fill nodes in turn.
Shape typical_shape(Collective collective, int ranks, int nodes, Count bytes, bool crowded = false);

// What the process's settings and tuning file would choose, and why.
Explanation explain(const Shape& shape);

}  // namespace methane::coll
