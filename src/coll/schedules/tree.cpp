#include "coll/schedules/tree.hpp"

#include <algorithm>
#include <bit>

#include "coll/schedules/negabinary.hpp"

namespace methane::coll {
namespace {

// Turns a tree that was built around rank 0 so that `root` takes that place.
void rotate(Tree& tree, int size, int root) {
    if (root == 0) return;
    const auto turn = [&](int& rank) { rank = wrap(Count{rank} + root, size); };
    if (!tree.is_root()) turn(tree.parent);
    turn(tree.subtree.first);
    for (Tree::Child& child : tree.children) {
        turn(child.rank);
        turn(child.subtree.first);
    }
}

// Splits the ranks that follow the first one of `subtree` into even parts, the longer ones first.
class Branches {
public:
    Branches(Range subtree, int parts)
        : start_(subtree.first + 1),
          parts_(parts),
          length_((subtree.size - 1) / parts),
          longer_((subtree.size - 1) % parts) {}

    Range operator[](int part) const {
        return {start_ + part * length_ + std::min(part, longer_), length_ + (part < longer_)};
    }
    Range holding(int rank) const {
        int part = 0;
        while ((*this)[part].end() <= rank) ++part;
        return (*this)[part];
    }
    void hang_from(Tree& tree) const {
        for (int part = parts_ - 1; part >= 0; --part) {
            const Range branch = (*this)[part];
            if (branch.size > 0) tree.children.push_back({branch.first, branch});
        }
    }

private:
    int start_, parts_, length_, longer_;
};

int middle(Range range) { return range.first + range.size / 2; }
Range left_of(int rank, Range range) { return {range.first, rank - range.first}; }
Range right_of(int rank, Range range) { return {rank + 1, range.end() - rank - 1}; }

// The ranks whose digits in base -2 differ from `digits` only in the lowest `free_digits`.
Range bine_subtree(unsigned digits, int free_digits, int size) {
    const unsigned free = (1U << free_digits) - 1;
    return {from_negabinary((digits & ~free) | (negative_digits & free), size), 1 << free_digits};
}

}  // namespace

Tree knomial_tree(int rank, int size, int root, int radix) {
    const int me = wrap(rank - root, size);
    Tree tree;
    Count span = 1;  // of a full subtree under this rank
    while (span < size && me % (span * radix) == 0) span *= radix;
    if (me != 0) tree.parent = static_cast<int>(me - me % (span * radix));
    const auto clipped = [&](Count first, Count length) {
        return Range{static_cast<int>(first), static_cast<int>(std::min(length, size - first))};
    };
    tree.subtree = clipped(me, span);
    for (Count stride = span / radix; stride > 0; stride /= radix) {
        for (Count child = me + (radix - 1) * stride; child > me; child -= stride) {
            if (child < size) tree.children.push_back({static_cast<int>(child), clipped(child, stride)});
        }
    }
    rotate(tree, size, root);
    return tree;
}

Tree kary_tree(int rank, int size, int root, int radix) {
    const int me = wrap(rank - root, size);
    Tree tree;
    tree.subtree = {0, size};
    while (tree.subtree.first != me) {
        tree.parent = tree.subtree.first;
        tree.subtree = Branches(tree.subtree, radix).holding(me);
    }
    Branches(tree.subtree, radix).hang_from(tree);
    rotate(tree, size, root);
    return tree;
}

Tree chain_tree(int rank, int size, int root, int chains) {
    const int me = wrap(rank - root, size);
    Tree tree;
    tree.subtree = {0, size};
    if (me != 0) {
        const Range chain = Branches(tree.subtree, chains).holding(me);
        tree.parent = me == chain.first ? 0 : me - 1;
        tree.subtree = {me, chain.end() - me};
    }
    Branches(tree.subtree, me == 0 ? chains : 1).hang_from(tree);
    rotate(tree, size, root);
    return tree;
}

Tree in_order_binary_tree(int rank, int size, int root) {
    Tree tree;
    tree.subtree = {0, size};
    for (int top = root; top != rank; top = middle(tree.subtree)) {
        tree.parent = top;
        tree.subtree = rank < top ? left_of(top, tree.subtree) : right_of(top, tree.subtree);
    }
    for (const Range side : {left_of(rank, tree.subtree), right_of(rank, tree.subtree)}) {
        if (side.size > 0) tree.children.push_back({middle(side), side});
    }
    return tree;
}

Tree bine_tree(int rank, int size, int root) {
    const unsigned digits = to_negabinary(rank - root, size);
    const auto with_low_digits_flipped = [&](int count) { return digits ^ ((1U << count) - 1); };
    Tree tree;
    int height = std::countr_zero(static_cast<unsigned>(size));
    if (rank != root) {  // its parent differs in all of its equal low digits
        height = std::countr_zero(digits & 1 ? ~digits : digits) - 1;
        tree.parent = from_negabinary(with_low_digits_flipped(height + 1), size);
    }
    tree.subtree = bine_subtree(digits, height, size);
    for (; height > 0; --height) {
        const unsigned child = with_low_digits_flipped(height);
        tree.children.push_back({from_negabinary(child, size), bine_subtree(child, height - 1, size)});
    }
    rotate(tree, size, root);
    return tree;
}

}  // namespace methane::coll
