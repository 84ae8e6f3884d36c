#include "pmi/placement.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/error.hpp"

namespace methane::pmi {
namespace {

using Blocks = std::vector<Placement::Block>;

constexpr std::size_t most_blocks = 1 << 24;
constexpr int deepest_nesting = 16;

// mapping = "(vector," list ")"
// list    = item {"," item}
// item    = node | "(" first_node "," nodes "," ranks_per_node ")" | "[" list "]x" repeats
class MappingParser {
public:
    explicit MappingParser(std::string_view text) : whole_(text), rest_(text) {}

    Blocks mapping() {
        require(skip("(vector,"));
        list(0);
        require(skip(")") && rest_.empty());
        return std::move(blocks_);
    }

private:
    void list(int depth) {
        require(depth < deepest_nesting);
        do {
            if (skip("[")) {
                repetition(depth);
            } else if (skip("(")) {
                triple();
            } else {
                blocks_.push_back({.first_node = number(0), .nodes = 1, .ranks_per_node = 1});
            }
        } while (skip(","));
    }

    void triple() {
        Placement::Block block{};
        block.first_node = number(0);
        require(skip(","));
        block.nodes = number(1);
        require(skip(",") && block.nodes <= INT32_MAX - block.first_node);
        block.ranks_per_node = number(1);
        require(skip(")") && block.ranks_per_node <= INT32_MAX / block.nodes);
        blocks_.push_back(block);
    }

    void repetition(int depth) {
        const std::size_t first = blocks_.size();
        list(depth + 1);
        require(skip("]x"));
        const std::size_t length = blocks_.size() - first, end = first + length * number(1);
        require(end <= most_blocks);
        while (blocks_.size() < end) blocks_.push_back(blocks_[blocks_.size() - length]);
    }

    int number(int least) {
        int value = 0;
        const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(failure == std::errc() && value >= least);
        rest_.remove_prefix(end - rest_.data());
        return value;
    }

    bool skip(std::string_view token) {
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void require(bool holds) const {
        if (!holds)
            throw Error(ErrorClass::other,
                        "cannot read the launcher's process mapping \"{:.200}\" at character {}", whole_,
                        whole_.size() - rest_.size());
    }

    std::string_view whole_, rest_;
    Blocks blocks_;
};

}  // namespace

Placement::Placement(std::vector<Block> blocks) : blocks_(std::move(blocks)) {
    for (const Block& block : blocks_) {
        first_ranks_.push_back(ranks_per_cycle_);
        ranks_per_cycle_ += static_cast<long>(block.nodes) * block.ranks_per_node;
    }
}

std::optional<Placement> Placement::parse(std::string_view mapping) {
    if (mapping.empty()) return std::nullopt;
    return Placement(MappingParser(mapping).mapping());
}

Placement Placement::of_nodes(const std::vector<int>& node_by_rank) {
    const auto begin = node_by_rank.begin();
    if (const auto unplaced = std::ranges::find(node_by_rank, -1); unplaced != node_by_rank.end())
        throw Error(ErrorClass::other, "the launcher does not say where rank {} runs", unplaced - begin);

    // A cycle would start where the first node next comes back.
    const auto is_first_node = [&](int node) { return node == *begin; };
    auto end = std::find_if(std::ranges::find_if_not(node_by_rank, is_first_node), node_by_rank.end(),
                            is_first_node);
    if (!std::equal(end, node_by_rank.end(), begin)) end = node_by_rank.end();

    Blocks blocks;
    for (auto run = begin; run != end;) {
        const auto next = std::find_if(run, end, [&](int node) { return node != *run; });
        const int ranks = static_cast<int>(next - run);
        if (!blocks.empty() && blocks.back().ranks_per_node == ranks &&
            blocks.back().first_node + blocks.back().nodes == *run) {
            ++blocks.back().nodes;
        } else {
            blocks.push_back({.first_node = *run, .nodes = 1, .ranks_per_node = ranks});
        }
        run = next;
    }
    return Placement(std::move(blocks));
}

std::string Placement::mapping() const {
    std::string text = "(vector";
    for (const Block& block : blocks_)
        text += fmt::format(",({},{},{})", block.first_node, block.nodes, block.ranks_per_node);
    return text + ')';
}

int Placement::node_of(int rank) const {
    const long place = rank % ranks_per_cycle_;
    const auto first_rank = std::upper_bound(first_ranks_.begin(), first_ranks_.end(), place) - 1;
    const Block& block = blocks_[first_rank - first_ranks_.begin()];
    return block.first_node + static_cast<int>((place - *first_rank) / block.ranks_per_node);
}

}  // namespace methane::pmi
