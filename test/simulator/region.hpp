// One side of a simulated rank's arguments: blocks of known 32-bit words, with poison all around them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "coll/blocks.hpp"
#include "coll/schedules/ranks.hpp"

namespace methane::simulator {

using Word = std::uint32_t;

inline constexpr Word poison = 0xDEADBEEF;

// A datatype, and where its words lie, known without the help of the pack engine.
struct Element {
    Ref<Datatype> type;
    int words;
    std::array<int, 2> offsets;  // in words, as is the extent
    int extent;

    static const Element& word();
    static const Element& reversed_pair();  // with gaps, and a positive lower bound
    static const Element& shifted_pair();   // contiguous, with a negative lower bound

    Count position_of(Count word) const { return words == 1 ? word : word / 2 * extent + offsets[word % 2]; }
};

enum class Arrangement {
    regular,
    adjacent,   // the rest have a layout
    backwards,  // with a gap after each block
    typed,      // backwards, as the w forms describe it
};

class Region {
public:
    using WordsOf = std::function<Count(int block)>;
    // Writes the words that a block should hold.
    using Contents = std::function<void(int block, std::span<Word> words)>;

    // With no blocks, the address is null.
    Region(const Element& element, int blocks, const WordsOf& words_of, Arrangement arrangement);
    Region(const Region&) = delete;

    int size() const { return size_; }
    const coll::Blocks& blocks() const { return blocks_; }

    void fill(coll::Range blocks, const Contents& contents);
    // Compares, and puts the poison back. Returns the first block that differs, or -1.
    int take(const Contents& expected);
    bool is_all_poison() const;

private:
    Word* origin_of(int block) const { return static_cast<Word*>(blocks_[block].address); }
    std::span<Word> words_for(int block, const Contents& contents) const;

    const Element& element_;
    int size_;
    std::vector<Word> memory_;
    std::vector<int> counts_;
    std::vector<Count> displacements_;
    std::vector<const Datatype*> types_;
    coll::Layout layout_;
    coll::Blocks blocks_;
};

}  // namespace methane::simulator
