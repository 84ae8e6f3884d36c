// A short blocking call between two ranks takes about as long as a thousand instructions, so the general
// routines would double it. These make the same single step, and the other rank may run either.
#include "coll/node/pair.hpp"

#include "coll/node/fold.hpp"

namespace methane::coll::node {
namespace {

// Equal to `post`. But if the guess is right, the processor can fetch the data while the cell is still on its
// way, since it predicts branches and not addresses.
Post guessing(const Post& post, const Post& guess) {
    std::uintptr_t difference =
        (reinterpret_cast<std::uintptr_t>(post.data) ^ reinterpret_cast<std::uintptr_t>(guess.data)) |
        (post.part_bytes ^ guess.part_bytes);
    asm("" : "+r"(difference));  // or the compiler would see that the two are the same
    if (difference == 0) [[likely]]
        return guess;
    asm volatile("");  // and this keeps it a branch
    return post;
}

// For a post with another check or length than expected. Null if that is no error.
[[gnu::cold, gnu::noinline]] std::unique_ptr<Error> object_to(Board& board, int poster, Cell& cell,
                                                              Count room) {
    Ledger& ledger = board.diary().ledger;
    Witness witness(ledger, ledger.latest(), ledger.next() - 1);
    if (board.vet(witness, poster, cell)) ledger.abandon_call();
    board.fitting(witness, poster, board.post_in(cell).part_bytes, room);
    return witness.has_failed() ? std::make_unique<Error>(witness.error()) : nullptr;
}

class Pair {
public:
    explicit Pair(Subteam& ranks) : board_(ranks.size() == 2 ? Tenancy::board_of(ranks) : nullptr) {}

    bool takes_in_one_step(Count bytes, const Parameters& parameters) const {
        return board_ && bytes <= parameters.segment && bytes <= board_->longest_part(true);
    }
    int me() const { return board_->rank(); }
    int other() const { return 1 - me(); }

    // Posts `outgoing` unless it is null, calls `meanwhile`, and if this rank `reads`, passes the other's
    // post to `use`.
    template <typename Meanwhile, typename Use>
    void trade(const ConstBuffer* outgoing, bool reads, Count expected, bool may_guess,
               const Meanwhile& meanwhile, const Use& use) const {
        Board& board = *board_;
        const int me = this->me(), other = this->other();
        const Ledger& ledger = board.diary().ledger;
        board.diary().enter(ledger.latest(), ledger.latest(), ledger.next() - 1);
        const Step step = board.begin_as_pair(1, outgoing != nullptr, reads);
        std::byte* const baton = may_guess ? board.last_baton_given() : nullptr;
        if (outgoing) {
            const Count bytes = outgoing->bytes();
            while (const Awaited room = board.make_room(step, bytes, true)) board.wait(room);
            Cell& cell = board.opening_cell(me);
            const Post post{board.claim(cell, step, bytes, true), bytes};
            copy_in(*outgoing, 0, bytes, post.data);
            board.publish(cell, step, post, {other, 1});
        }
        meanwhile();
        if (!reads) return board.finish(step);
        Cell& cell = board.opening_cell(other);
        board.wait({&cell.step, step});
        board.note_all_finished(step - 1);
        const Post post =
            guessing(board.post_in(cell), {expected > Cell::capacity ? baton : cell.payload, expected});
        std::unique_ptr<Error> error;
        if (!board.diary().agrees_with(cell) || post.part_bytes != expected) [[unlikely]]
            error = object_to(board, other, cell, expected);
        use(post);
        board.take_baton(post);
        board.finish(step);
        if (error) [[unlikely]]
            throw Error(*error);
    }

    template <typename Meanwhile>
    void move(const ConstBuffer* outgoing, const Buffer* incoming, const Meanwhile& meanwhile) const {
        const Count room = incoming ? incoming->bytes() : 0;
        trade(outgoing, incoming != nullptr, room, true, meanwhile,
              [&](const Post& post) { copy_out(post.data, *incoming, 0, std::min(post.part_bytes, room)); });
    }

    void fold(const ConstBuffer* outgoing, bool folds, const basic::Reduction& job) const {
        const Count bytes = job.input.bytes();
        const bool is_first = me() == 0;
        // An op that runs ahead through a long post takes its lines from a rank that is still writing them.
        const bool may_guess = !outgoing || bytes <= 2 * kibibyte;
        trade(outgoing, folds, bytes, may_guess, nothing, [&](const Post& post) {
            job.op->combine(is_first ? job.input.address : post.data,
                            is_first ? post.data : job.input.address, job.result.address, job.input.count,
                            *job.input.type);
        });
    }

    static constexpr auto nothing = [] {};

private:
    Board* board_;
};

bool can_fold(const Pair& pair, const ConstBuffer& input, const Parameters& parameters) {
    return pair.takes_in_one_step(input.bytes(), parameters) && lies_packed(input);
}

}  // namespace

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Barrier&, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!pair.takes_in_one_step(0, parameters)) return false;
    const ConstBuffer empty;
    pair.trade(&empty, true, 0, true, Pair::nothing, [](const Post&) {});
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Bcast& job, const Parameters& parameters) {
    const Pair pair(ranks);
    const ConstBuffer data = job.data;
    if (!pair.takes_in_one_step(data.bytes(), parameters)) return false;
    if (pair.me() == job.root) {
        pair.move(&data, nullptr, Pair::nothing);
    } else {
        pair.move(nullptr, &job.data, Pair::nothing);
    }
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Scatter& job, const Parameters& parameters) {
    const Pair pair(ranks);
    const bool is_root = ranks.rank() == job.root;
    if (!pair.takes_in_one_step(is_root ? job.send.first.bytes() : job.receive.bytes(), parameters))
        return false;
    if (is_root) {
        const ConstBuffer outgoing = job.send[pair.other()];
        pair.move(&outgoing, nullptr, [&] { copy_whole(job.send[pair.me()], job.receive); });
    } else {
        pair.move(nullptr, &job.receive, Pair::nothing);
    }
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Gather& job, const Parameters& parameters) {
    const Pair pair(ranks);
    const bool is_root = ranks.rank() == job.root;
    if (!pair.takes_in_one_step(is_root ? job.receive.first.bytes() : job.send.bytes(), parameters))
        return false;
    if (is_root) {
        const Buffer incoming = job.receive[pair.other()];
        pair.move(nullptr, &incoming, [&] { copy_whole(job.send, job.receive[pair.me()]); });
    } else {
        pair.move(&job.send, nullptr, Pair::nothing);
    }
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Allgather& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!pair.takes_in_one_step(job.send.bytes(), parameters)) return false;
    const Buffer incoming = job.receive[pair.other()];
    if (!pair.takes_in_one_step(incoming.bytes(), parameters)) return false;
    pair.move(&job.send, &incoming, [&] { copy_whole(job.send, job.receive[pair.me()]); });
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Alltoall& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!pair.takes_in_one_step(0, parameters)) return false;
    const ConstBuffer outgoing = job.send[pair.other()];
    const Buffer incoming = job.receive[pair.other()];
    if (!pair.takes_in_one_step(std::max(outgoing.bytes(), incoming.bytes()), parameters)) return false;
    pair.move(&outgoing, &incoming, [&] { copy_whole(job.send[pair.me()], job.receive[pair.me()]); });
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Reduce& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!can_fold(pair, job.input, parameters)) return false;
    const bool is_root = pair.me() == job.root;
    pair.fold(is_root ? nullptr : &job.input, is_root, {job.input, job.result, job.op});
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Allreduce& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!can_fold(pair, job.input, parameters)) return false;
    pair.fold(&job.input, true, {job.input, job.result, job.op});
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const ReduceScatter& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (job.input.layout || !can_fold(pair, job.input.first, parameters)) return false;
    const ConstBuffer outgoing = job.input[pair.other()];
    pair.fold(&outgoing, true, {job.input[pair.me()], job.result, job.op});
    return true;
}

[[gnu::flatten]] bool run_as_pair(Subteam& ranks, const Scan& job, const Parameters& parameters) {
    const Pair pair(ranks);
    if (!can_fold(pair, job.input, parameters)) return false;
    if (pair.me() == 0) {
        pair.move(&job.input, nullptr, Pair::nothing);
        if (!job.is_exclusive()) copy_whole(job.input, job.result);
    } else if (job.is_exclusive()) {
        pair.move(nullptr, &job.result, Pair::nothing);
    } else {
        pair.fold(nullptr, true, {job.input, job.result, job.op});
    }
    return true;
}

}  // namespace methane::coll::node
