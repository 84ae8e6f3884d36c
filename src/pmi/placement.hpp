#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace methane::pmi {

// Which machine each rank runs on. Regular placements take O(1) memory.
class Placement {
public:
    // `nodes` machines from `first_node` on take `ranks_per_node` consecutive ranks each.
    struct Block {
        int first_node, nodes, ranks_per_node;
    };

    // The list of blocks repeats until every rank is placed.
    explicit Placement(std::vector<Block> blocks);

    // Reads a launcher's PMI_process_mapping, such as "(vector,(0,2,4))" or "(vector,[(0,2,1)]x2,0)".
    // An empty text means that the launcher does not know. Throws on any other that it cannot read.
    static std::optional<Placement> parse(std::string_view mapping);
    // From each rank's node. Keeps runs and cycles as such.
    static Placement of_nodes(const std::vector<int>& node_by_rank);

    int node_of(int rank) const;
    // What parse() reads.
    std::string mapping() const;

private:
    std::vector<Block> blocks_;
    std::vector<long> first_ranks_;  // of each block, in the first cycle
    long ranks_per_cycle_ = 0;
};

}  // namespace methane::pmi
