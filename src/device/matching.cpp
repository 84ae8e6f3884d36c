#include "device/matching.hpp"

namespace methane::device {
namespace {

Pattern pattern_of(const Envelope& envelope) {
    return (envelope.source == any_source ? 1 : 0) | (envelope.tag == any_tag ? 2 : 0);
}

Envelope blanked(const Envelope& envelope, Pattern pattern) {
    return {envelope.context, pattern & 1 ? any_source : envelope.source,
            pattern & 2 ? any_tag : envelope.tag};
}

// Neighbouring tags land in neighbouring buckets, which suits the cache. The high bits of a tag are mixed
// with the rest, so that tags a power of two apart do not collide.
std::size_t hash(const Envelope& key) {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    const auto tag = static_cast<std::uint32_t>(key.tag);
    const std::uint64_t rest = std::uint64_t{static_cast<std::uint32_t>(key.source)} << 32 | tag >> 3;
    const std::uint64_t mixed = key.context * golden + rest;
    return ((mixed ^ mixed >> 29) * golden >> 32) + tag % 8;
}

}  // namespace

// Where the key's earliest card is linked in, or would be.
IndexCard** MatchQueue::slot_of(const Envelope& key) {
    IndexCard** slot = &buckets_[hash(key) & (buckets_.size() - 1)];
    while (*slot && (*slot)->key != key) slot = &(*slot)->next_key;
    return slot;
}

[[gnu::noinline]] void MatchQueue::grow() {
    for (IndexCard* card : std::exchange(buckets_, std::vector<IndexCard*>(4 * buckets_.size()))) {
        while (card) {
            *slot_of(card->key) = card;
            card = std::exchange(card->next_key, nullptr);
        }
    }
}

void MatchQueue::insert(IndexCard& card) {
    IndexCard*& earliest = *slot_of(card.key);
    if (earliest) {
        card.later = earliest;
        card.earlier = earliest->earlier;
        card.earlier->later = earliest->earlier = &card;
        return;
    }
    earliest = card.earlier = card.later = &card;
    patterns_held_ |= 1U << pattern_of(card.key);
    if (2 * ++key_count_ > buckets_.size()) grow();
}

void MatchQueue::file(Pattern pattern) {
    MatchEntry*& last = last_filed_[pattern];
    for (MatchEntry* entry = last ? last->newer : oldest(); entry; entry = entry->newer) {
        entry->cards = new (card_pool_.take()) IndexCard{.key = blanked(entry->envelope, pattern),
                                                         .entry = entry,
                                                         .earlier = nullptr,
                                                         .later = nullptr,
                                                         .next_key = nullptr,
                                                         .sibling = entry->cards,
                                                         .serial = cards_made_++,
                                                         .pattern = pattern};
        insert(*entry->cards);
        last = entry;
    }
}

[[gnu::flatten]] void MatchQueue::unfile(MatchEntry& entry) {
    while (IndexCard* card = entry.cards) {
        entry.cards = card->sibling;
        if (last_filed_[card->pattern] == &entry) last_filed_[card->pattern] = entry.older;
        IndexCard*& earliest = *slot_of(card->key);
        if (card->later == card) {
            earliest = card->next_key;
            if (--key_count_ == 0) patterns_held_ = 0;
        } else {
            card->earlier->later = card->later;
            card->later->earlier = card->earlier;
            if (earliest == card) {
                earliest = card->later;
                earliest->next_key = card->next_key;
            }
        }
        card_pool_.give(card);
    }
}

// A receive is filed under what it asks for, so a message tries each kind of key that could name it.
[[gnu::flatten]] MatchEntry* PostedReceives::search(Envelope message) {
    file(0);
    const IndexCard* best = nullptr;
    for (Pattern pattern = 0; pattern < pattern_count; ++pattern) {
        const IndexCard* card = may_hold(pattern) ? earliest_card(blanked(message, pattern)) : nullptr;
        if (card && (!best || card->serial < best->serial)) best = card;
    }
    return best ? best->entry : nullptr;
}

// Messages are filed once for each kind of receive that has come looking.
[[gnu::flatten]] MatchEntry* UnexpectedMessages::search(Envelope wanted) {
    file(pattern_of(wanted));
    const IndexCard* card = earliest_card(wanted);
    return card ? card->entry : nullptr;
}

}  // namespace methane::device
