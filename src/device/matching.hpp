// The two queues of MPI's matching rule: receives that wait for a message, and messages that wait for a
// receive.
//
// Each is a list in order of age. Most programs match one of the oldest few, which costs a comparison or two.
// Only when that fails are the entries filed in a hash index, so a match takes O(1) at any depth.
#pragma once

#include <array>
#include <vector>

#include "base/block_pool.hpp"
#include "base/intrusive_list.hpp"
#include "device/packet.hpp"

namespace methane::device {

inline bool matches(const Envelope& wanted, const Envelope& message) {
    return wanted.context == message.context &&
           (wanted.source == message.source || wanted.source == any_source) &&
           (wanted.tag == message.tag || wanted.tag == any_tag);
}

struct IndexCard;

struct MatchEntry : ListLinks<MatchEntry> {
    explicit MatchEntry(const Envelope& its_envelope) : envelope(its_envelope) {}

    Envelope envelope;
    IndexCard* cards = nullptr;  // one for each key that it is filed under
};

// Which of source (1) and tag (2) are wildcards.
using Pattern = unsigned;
inline constexpr Pattern pattern_count = 4;

struct IndexCard {
    Envelope key;
    MatchEntry* entry;
    IndexCard *earlier, *later;  // a circle of the cards with this key
    IndexCard* next_key;         // of the bucket; kept by the earliest card of each key
    IndexCard* sibling;          // the entry's next card
    std::uint64_t serial : 62, pattern : 2;
};

class MatchQueue {
public:
    bool empty() const { return entries_.empty(); }
    MatchEntry* oldest() const { return entries_.oldest(); }

    void push(MatchEntry& entry) { entries_.push(entry); }
    void remove(MatchEntry& entry) {
        if (entry.cards) unfile(entry);
        entries_.remove(entry);
    }

protected:
    // Tries the oldest few, and `search` if there are more.
    template <typename Test, typename Search>
    MatchEntry* find_oldest(Test test, Search search) {
        constexpr int worth_scanning = 4;
        MatchEntry* entry = oldest();
        for (int scanned = 0; entry && !test(entry->envelope); entry = entry->newer)
            if (++scanned == worth_scanning) return search();
        return entry;
    }

    // Files the entries that came since the last call, under their envelopes with `pattern`'s fields blanked.
    void file(Pattern pattern);
    IndexCard* earliest_card(const Envelope& key) { return *slot_of(key); }
    // Whether a key in the index may have exactly these wildcards.
    bool may_hold(Pattern pattern) const { return (patterns_held_ >> pattern & 1) != 0; }

private:
    IndexCard** slot_of(const Envelope& key);
    void insert(IndexCard& card);
    void unfile(MatchEntry& entry);
    void grow();

    IntrusiveList<MatchEntry> entries_;
    std::array<MatchEntry*, pattern_count> last_filed_{};
    std::vector<IndexCard*> buckets_ = std::vector<IndexCard*>(16);
    std::size_t key_count_ = 0;
    std::uint64_t cards_made_ = 0;
    unsigned patterns_held_ = 0;
    BlockPool<sizeof(IndexCard)> card_pool_;
};

class PostedReceives : public MatchQueue {
public:
    // The oldest receive that takes this message.
    MatchEntry* find(const Envelope& message) {
        return find_oldest([&](const Envelope& wanted) { return matches(wanted, message); },
                           [&] { return search(message); });
    }

private:
    MatchEntry* search(Envelope message);
};

class UnexpectedMessages : public MatchQueue {
public:
    // The oldest message that this receive takes.
    MatchEntry* find(const Envelope& wanted) {
        return find_oldest([&](const Envelope& message) { return matches(wanted, message); },
                           [&] { return search(wanted); });
    }

private:
    MatchEntry* search(Envelope wanted);
};

}  // namespace methane::device
