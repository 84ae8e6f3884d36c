#include "coll/node/diary.hpp"

#include <algorithm>

namespace methane::coll::node {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

}  // namespace

// The ranks of a persistent call free it whenever they like.
Diary::Diary(const View& view, std::byte* board, Step first_step)
    : ledger(view.call().witness().ledger), ranks_(view.subteam()), board_(board), first_step_(first_step) {
    if (view.call().form() != Form::persistent) ledger.add(*this);
}

// A board on which calls were abandoned keeps a tenant for good, so that it is never lent again.
Diary::~Diary() {
    ledger.remove(*this);
    if (ledger.is_revoked()) header_of(board_).tenants.fetch_add(1);
}

void Diary::note(const Stamp& stamp) {
    noted_hash_ = stamp.hash;
    Seat& seat = seats_of(board_)[ranks_.rank()];
    const std::uint64_t made = seat.notes_made.load(relaxed);
    Note& note = seat.notes[made % notes_per_seat];
    note.step.store(step_, relaxed);
    note.number.store(number_, relaxed);
    const Label& label = stamp.label;
    for (std::size_t word = 0; word < label.words.size(); ++word)
        note.label[word].store(label.words[word], relaxed);
    seat.notes_made.store(made + 1, std::memory_order_release);
}

// The oldest first.
std::vector<Diary::Entry> Diary::entries_of(int rank) const {
    const Seat& seat = seats_of(board_)[rank];
    const std::uint64_t made = seat.notes_made.load(std::memory_order_acquire);
    std::vector<Entry> entries;
    for (std::uint64_t index = made - std::min(made, notes_per_seat - 1); index < made; ++index) {
        const Note& note = seat.notes[index % notes_per_seat];
        const Label label{
            {note.label[0].load(relaxed), note.label[1].load(relaxed), note.label[2].load(relaxed)}};
        const std::optional<CallSignature> signature = CallSignature::from(label);
        const Step step = note.step.load(relaxed);
        if (signature && step >= first_step_)
            entries.push_back({step, note.number.load(relaxed), *signature});
    }
    return entries;
}

Mismatch::Side Diary::side(int rank, const CallSignature& signature) const {
    return {ranks_.team_rank(rank), false, signature};
}

bool Diary::hear(Witness& witness, int poster, const Cell& cell) {
    const Range suspects = poster == unknown_poster ? Range{0, ranks_.size()} : Range{poster, 1};
    const std::uint32_t hash_if_in_step = static_cast<std::uint32_t>(digest_) ^ cell.check;
    for (int rank = suspects.first; rank < suspects.end(); ++rank) {
        for (const Entry& entry : entries_of(rank)) {
            if (rank == ranks_.rank() || Stamp(entry.signature).hash != hash_if_in_step) continue;
            witness.hear(side(rank, entry.signature));
            post_as(witness.outgoing_stamp());
            return !ledger.is_revoked();
        }
    }
    // A common cell is posted only once all ranks have come.
    ledger.revoke(explain(suspects, step_));
    return false;
}

void Diary::hear_of_length(Witness& witness, int poster, Count sent, Count room) {
    witness.hear_of_length(side(poster, own_->signature), sent, room);
    post_as(witness.outgoing_stamp());
}

// `rank` is known to have begun step `reached`. Only the latest mild difference can be news.
std::optional<Mismatch> Diary::compare_with(int rank, Step reached, Difference least) const {
    reached = std::max(reached, seats_of(board_)[rank].finished.load(std::memory_order_acquire));
    const std::vector<Entry> theirs = entries_of(rank);
    std::vector<Entry> claims = theirs;
    // Where only this rank changed its signature, the other's earlier note still held.
    for (const Entry& own : entries_of(ranks_.rank())) {
        const auto held = std::find_if(theirs.rbegin(), theirs.rend(),
                                       [&](const Entry& entry) { return entry.step <= own.step; });
        if (held != theirs.rend() && held->step < own.step && own.step <= reached)
            claims.push_back({own.step, own.number, held->signature});
    }
    std::sort(claims.begin(), claims.end(), [&](const Entry& one, const Entry& other) {
        return least == Difference::grave ? one.number < other.number : one.number > other.number;
    });
    for (const Entry& claim : claims) {
        if (auto mismatch = ledger.compare(claim.number, side(rank, claim.signature), least)) return mismatch;
    }
    return std::nullopt;
}

Mismatch Diary::explain(Range ranks, Step reached) const {
    for (const Difference least : {Difference::grave, Difference::mild}) {
        for (int rank = ranks.first; rank < ranks.end(); ++rank) {
            if (rank == ranks_.rank()) continue;
            if (const std::optional<Mismatch> mismatch = compare_with(rank, reached, least)) return *mismatch;
        }
    }
    const CallSignature own = ledger.signature_of(number_).value_or(CallSignature{});
    const int other = ranks.first == ranks_.rank() ? ranks.first + 1 : ranks.first;
    return {.kind = Mismatch::Kind::steps,
            .number = number_,
            .ours = side(ranks_.rank(), own),
            .theirs = side(other, own)};
}

// Of two ranks, the later one sees the other's last word.
std::optional<Mismatch> Diary::close() {
    Seat* const seats = seats_of(board_);
    seats[ranks_.rank()].last_digest.store(digest_);
    seats[ranks_.rank()].closed_tenancy.store(first_step_);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
        if (seats[rank].closed_tenancy.load() == first_step_ && seats[rank].last_digest.load() != digest_)
            return explain({rank, 1}, 0);
    }
    return std::nullopt;
}

}  // namespace methane::coll::node
