// What a board's ranks know of each other's calls.
//
// Each post carries a check: a digest of all calls on the board so far, with the hash of the current
// signature on top. So a reader notices another call, root, op or size, and also an earlier post that nobody
// read. Only then does it open the poster's seat, where each change of signature is noted, to say what
// differs.
#pragma once

#include "coll/agreement/witness.hpp"
#include "coll/node/layout.hpp"
#include "coll/schedules/ranks.hpp"
#include "coll/view.hpp"

namespace methane::coll::node {

class Diary final : Account {
public:
    static constexpr int unknown_poster = -1;

    Diary(const View& view, std::byte* board, Step first_step);
    Diary(const Diary&) = delete;
    ~Diary();

    // Before each call. `outgoing` differs from `own` once the call has failed.
    void enter(const Stamp& own, const Stamp& outgoing, CallNumber number) {
        own_ = &own;
        outgoing_ = &outgoing;
        number_ = number;
    }
    // `manner` tells apart routines that cannot read each other's posts.
    void begin(Step first, Count steps, unsigned manner) {
        digest_ = (digest_ + own_->grave_hash + (number_ << 32) + (steps << 2) + manner) * 0x9e3779b97f4a7c15;
        digest_ ^= digest_ >> 32;
        expected_ = static_cast<std::uint32_t>(digest_) ^ own_->hash;
        step_ = first;
        post_as(*outgoing_);
    }

    std::uint32_t check() const { return check_; }
    bool agrees_with(const Cell& cell) const { return cell.check == expected_; }
    // For a cell that does not agree. Returns false, and revokes the team, if the ranks are out of step.
    [[gnu::cold]] bool hear(Witness& witness, int poster, const Cell& cell);
    [[gnu::cold]] void hear_of_length(Witness& witness, int poster, Count sent, Count room);

    Ledger& ledger;

private:
    struct Entry {
        Step step;
        CallNumber number;
        CallSignature signature;
    };

    void post_as(const Stamp& stamp) {
        check_ = static_cast<std::uint32_t>(digest_) ^ stamp.hash;
        if (stamp.hash != noted_hash_) [[unlikely]]
            note(stamp);
    }
    void note(const Stamp& stamp);
    std::vector<Entry> entries_of(int rank) const;
    Mismatch::Side side(int rank, const CallSignature& signature) const;
    std::optional<Mismatch> compare_with(int rank, Step reached, Difference least) const;
    Mismatch explain(Range ranks, Step reached) const;
    std::optional<Mismatch> close() override;

    std::uint64_t digest_ = 0;
    std::uint32_t expected_ = 0, check_ = 0, noted_hash_ = 0;
    const Stamp *own_ = nullptr, *outgoing_ = nullptr;
    CallNumber number_ = 0;
    Step step_ = 0;  // the first of the latest call

    const Subteam& ranks_;
    std::byte* board_;
    Step first_step_;
};

}  // namespace methane::coll::node
