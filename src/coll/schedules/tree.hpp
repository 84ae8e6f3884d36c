// Spanning trees. Each function gives one rank's place in the tree, in O(children + log size) time.
#pragma once

#include "coll/schedules/ranks.hpp"

namespace methane::coll {

// Every subtree holds a range of ranks, which may wrap. In a tree where none does, a rank that folds its
// children from the last listed to the first, each on the side where it lies, keeps rank order.
struct Tree {
    static constexpr int no_parent = proc_null;
    static constexpr int most_children = 112;  // of the k-nomial root, at the largest radix and size

    struct Child {
        int rank;
        Range subtree;
    };

    int parent = no_parent;
    Range subtree{};
    BoundedList<Child, most_children> children;  // the farthest first, as a broadcast serves them

    bool is_root() const { return parent == no_parent; }
};

// Depth ceil(log_k size). Radix 2 gives the binomial tree. With root 0, no subtree wraps.
Tree knomial_tree(int rank, int size, int root, int radix);

// At most `radix` children, with subtrees of equal size. With root 0, no subtree wraps.
Tree kary_tree(int rank, int size, int root, int radix);

// The root heads `chains` chains of equal length. With root 0, no subtree wraps.
Tree chain_tree(int rank, int size, int root, int chains);

// Lower ranks lie to the left of each rank and higher ones to the right. No subtree wraps, for any root.
Tree in_order_binary_tree(int rank, int size, int root);

// A binomial tree in base -2 (De Sensi et al., arXiv 2508.17311). The size is a power of two.
Tree bine_tree(int rank, int size, int root);

}  // namespace methane::coll
