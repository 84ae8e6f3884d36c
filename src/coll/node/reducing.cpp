// The reductions, and the barrier, which is a reduction of nothing.
#include "coll/node/fold.hpp"
#include "coll/node/module.hpp"
#include "coll/node/pair.hpp"
#include "coll/node/post_and_read.hpp"

namespace methane::coll::node {
namespace {

// A pattern without data.
struct NoData {
    NoData(Board& board, const View&, const Barrier&, const Parameters&)
        : contacts(Contacts::all_to_all(board)) {}

    static Count steps() { return 1; }
    static int parts(Count) { return 0; }
    static Count part_bytes(Count) { return 0; }
    void write(Count, const Post&) {}
    void after_posting(Count) {}
    void read(Count, Step) {}

    Contacts contacts;
};

// Each rank that wants a result folds all of it, from the whole inputs of ranks 0 to `operands` - 1.
class WholeVectors {
public:
    WholeVectors(Board& board, const View&, const Allreduce& job, const Parameters& parameters)
        : WholeVectors(board, job, parameters, Contacts::all_to_all(board)) {}
    WholeVectors(Board& board, const View&, const Reduce& job, const Parameters& parameters)
        : WholeVectors(board, job, parameters, Contacts::all_to_one(board, job.root)) {}
    WholeVectors(Board& board, const View&, const Scan& job, const Parameters& parameters)
        : WholeVectors(board, job, parameters,
                       {.readers = {board.rank() + 1, board.size() - board.rank() - 1},
                        .sources = {0, board.rank() + (job.is_exclusive() ? 0 : 1)}}) {}

    Count steps() const { return segments_.number(); }
    static int parts(Count) { return 1; }
    Count part_bytes(Count index) const { return segments_.of(job_.input, index).bytes(); }
    void write(Count index, const Post& post) const {
        board_.fill(post.data, segments_.of(job_.input, index), 0, post.part_bytes);
    }
    void after_posting(Count) {}
    void read(Count index, Step step) const {
        if (contacts.sources.size == 0) return;
        fold({board_, step, contacts.sources.size, part_bytes(index)},
             {segments_.of(job_.input, index), segments_.of(job_.result, index), job_.op});
    }

    Contacts contacts;

private:
    template <typename Job>
    WholeVectors(Board& board, const Job& job, const Parameters& parameters, Contacts who)
        : contacts(who),
          board_(board),
          job_{job.input, job.result, job.op},
          segments_(job.input, std::min(parameters.segment, board.longest_part(1))) {}

    Board& board_;
    basic::Reduction job_;
    Segments segments_;
};

// Each rank folds its own block. In place, a segment of the result covers only input that has been posted or
// folded, or that belongs to the same segment.
class OwnBlocks {
public:
    OwnBlocks(Board& board, const View&, const ReduceScatter& job, const Parameters& parameters)
        : contacts(Contacts::all_to_all(board)),
          board_(board),
          job_(job),
          longest_(longest_block()),
          segments_(longest_, element_bytes(),
                    std::min(parameters.segment, board.longest_part(board.size() - 1))) {}

    Count steps() const { return segments_.number(); }
    int parts(Count) const { return board_.size() - 1; }
    Count part_bytes(Count index) const { return segments_.length(index, longest_) * element_bytes(); }

    void write(Count index, const Post& post) const {
        for (int part = 0; part < parts(index); ++part) {
            const ConstBuffer slice = segments_.of(job_.input[reader_of(part, board_.rank())], index);
            board_.fill(post.part(part), slice, 0, slice.bytes());
        }
    }
    void after_posting(Count) {}

    void read(Count index, Step step) const {
        const int me = board_.rank();
        const Operands operands{board_, step, board_.size(), part_bytes(index), me - 1, me};
        const basic::Reduction slice{segments_.of(job_.input[me], index), segments_.of(job_.result, index),
                                     job_.op};
        if (job_.input.layout && job_.in_place()) return fold_a_copy(operands, slice);
        fold(operands, slice);
    }

    Contacts contacts;

private:
    // For an input that overlaps the result without being the same buffer.
    [[gnu::noinline]] static void fold_a_copy(Operands operands, basic::Reduction slice) {
        const Scratch aside(slice.input);
        copy(slice.input, aside.buffer());
        fold(operands, {aside.buffer(), slice.result, slice.op});
    }

    Count element_bytes() const { return job_.input.first.type->size(); }
    Count longest_block() const {
        if (!job_.input.layout) return job_.input.first.count;
        Count longest = 0;
        for (int rank = 0; rank < board_.size(); ++rank) longest = std::max(longest, job_.input[rank].count);
        return longest;
    }

    Board& board_;
    const ReduceScatter& job_;
    Count longest_;
    Segments segments_;
};

// The vector is split between the ranks, and each folds its share. A post has a part for every rank: the
// others' parts hold a segment of their shares, and the poster's own holds the segment that it has just
// folded.
class Shares {
public:
    Shares(Board& board, const View&, const Allreduce& job, const Parameters& parameters)
        : Shares(board, job, parameters, true, true) {}
    Shares(Board& board, const View&, const Reduce& job, const Parameters& parameters)
        : Shares(board, job, parameters, board.rank() == job.root, board.rank() != job.root) {}

    Count steps() const { return segments_.number() + lag; }
    int parts(Count index) const { return index < segments_.number() ? board_.size() : 1; }
    Count part_bytes(Count) const { return segments_.longest() * job_.input.type->size(); }

    void write(Count index, const Post& post) const {
        const int me = board_.rank();
        for (int rank = 0; rank < board_.size() && index < segments_.number(); ++rank) {
            const ConstBuffer slice = slice_of(job_.input, rank, index);
            if (rank != me) board_.fill(post.part(rank), slice, 0, slice.bytes());
        }
        if (!passes_on_ || index < lag) return;
        const Buffer folded = home_of(index - lag);
        std::byte* const part = post.part(folded_part(me, index));
        if (part != last_sum_) board_.fill(part, folded, 0, folded.bytes());
    }
    void after_posting(Count) {}

    void read(Count index, Step step) {
        const int me = board_.rank();
        if (index < segments_.number()) fold_share(index, step);
        for (int rank = 0; rank < board_.size() && has_result_ && index >= lag; ++rank) {
            const Buffer slice = slice_of(job_.result, rank, index - lag);
            if (rank != me)
                unpack(slice, 0,
                       std::span(board_.post_of(rank, step).part(folded_part(rank, index)), slice.bytes()));
        }
    }

    Contacts contacts;

private:
    // The post that follows the reading of step i is that of step i + 2.
    static constexpr Count lag = 2;

    template <typename Job>
    Shares(Board& board, const Job& job, const Parameters& parameters, bool has_result, bool passes_on)
        : contacts(Contacts::all_to_all(board)),
          board_(board),
          job_{job.input, job.result, job.op},
          share_((job.input.count + board.size() - 1) / board.size()),
          segments_(share_, job.input.type->size(),
                    std::min(parameters.segment, board.longest_part(board.size()))),
          has_result_(has_result),
          passes_on_(passes_on) {
        if (!has_result) spare_ = Scratch(segments_.longest(), *job.input.type);
    }

    // A pair's next post is made where the other's was read. So a sum that is formed there need only be
    // copied to the result, which costs less than storing it there and reading it again.
    void fold_share(Count index, Step step) {
        const int me = board_.rank();
        const Operands operands{board_, step, board_.size(), part_bytes(index), me, me};
        const Buffer home = home_of(index);
        const bool is_in_post = board_.is_pair() && lies_packed(home) && !job_.op->is_user_defined() &&
                                board_.post_of(1 - me, step).part_bytes == operands.part_bytes;
        last_sum_ = is_in_post ? operands.of(1 - me) : nullptr;
        const Buffer sum{is_in_post ? last_sum_ : home.address, home.count, home.type};
        fold(operands, {slice_of(job_.input, me, index), sum, job_.op});
        copy(sum, home);
    }

    template <typename Block>
    Block slice_of(const Block& vector, int rank, Count index) const {
        const Count start = rank * share_;
        return segments_.of(vector.slice(start, std::min(share_, vector.count - start)), index);
    }
    // The last posts have only that part.
    int folded_part(int rank, Count index) const { return index < segments_.number() ? rank : 0; }
    // Where this rank folds a segment of its share.
    Buffer home_of(Count index) const {
        if (has_result_) return slice_of(job_.result, board_.rank(), index);
        return spare_.shaped_like(slice_of(job_.input, board_.rank(), index));
    }

    Board& board_;
    basic::Reduction job_;
    Count share_;
    Segments segments_;
    bool has_result_, passes_on_;
    Scratch spare_;
    std::byte* last_sum_ = nullptr;  // if it lies in a post
};

// One rank folds all inputs and posts the result, so only O(p) cache lines move. Rank 0 can read the posts
// side by side, whereas counting arrivals takes p transfers in a row. But the last to come is sure to be
// running, so that on a crowded node every rank needs a core just once.
class Central {
public:
    enum Variant { first_rank, last_to_come };
    static constexpr std::array<std::string_view, 4> variants = {"first_rank", "last_to_come"};
    Central(Board& board, const View& view, const Barrier&, const Parameters& parameters)
        : Central(board, view, Allreduce{{}, {}, nullptr}, parameters) {}
    Central(Board& board, const View&, const Allreduce& job, const Parameters& parameters)
        : board_(board),
          by_arrival_(parameters.variant == last_to_come),
          job_{job.input, job.result, job.op},
          segments_(job.input, board.longest_part(1)),
          steps_(std::max<Count>(1, segments_.number())),
          first_(board.begin(steps_, by_arrival_ ? 2 : 1)) {}

    Awaited advance() {
        for (; index_ < steps_; ++index_, phase_ = Phase::contributing) {
            const Step step = first_ + index_;
            if (phase_ == Phase::contributing) {
                if (const Awaited room = contribute(step)) return room;
            }
            if (const Awaited next = phase_ == Phase::folding ? fold_and_release(step) : take_result(step))
                return next;
            board_.finish(step);
            board_.note_all_finished(step - 1);
        }
        return {};
    }
    static Task conclude() { return Task(); }

private:
    enum class Phase { contributing, folding, waiting };

    void post(Cell& cell, Step step, const ConstBuffer& data, Range readers) {
        const Post post{board_.claim(cell, step, data.bytes()), data.bytes()};
        board_.fill(post.data, data, 0, post.part_bytes);
        board_.publish(cell, step, post, readers);
    }

    Awaited contribute(Step step) {
        const ConstBuffer input = segments_.of(job_.input, index_);
        if (const Awaited room = board_.make_room(step, input.bytes())) return room;

        if (!by_arrival_ || input.bytes() > 0)
            post(board_.cell(board_.rank(), step), step, input, {0, by_arrival_ ? 0 : 1});
        phase_ = (by_arrival_ ? board_.arrive() : board_.rank() == 0) ? Phase::folding : Phase::waiting;
        missing_ = by_arrival_ && input.bytes() == 0 ? Range{} : board_.everyone();
        return {};
    }

    Awaited fold_and_release(Step step) {
        const Buffer result = segments_.of(job_.result, index_);
        if (const Awaited post = board_.first_missing(missing_, step)) return post;
        board_.note_all_finished(step - 1);
        if (const Awaited room = board_.make_room(step, result.bytes())) return room;
        fold({board_, step, board_.size(), result.bytes()},
             {segments_.of(job_.input, index_), result, job_.op});
        post(board_.common_cell(step), step, result, board_.everyone());
        return {};
    }

    Awaited take_result(Step step) const {
        Cell& cell = board_.common_cell(step);
        if (const Awaited release{&cell.step, step}; !release()) return release;
        if (const Awaited never = board_.check_post(PostChecker::unknown_poster, cell)) return never;
        const Buffer result = segments_.of(job_.result, index_);
        const Post post = board_.post_in(cell);
        unpack(result, 0, std::span(post.data, std::min(post.part_bytes, result.bytes())));
        return {};
    }

    Board& board_;
    bool by_arrival_;
    basic::Reduction job_;
    Segments segments_;
    Count steps_;
    Step first_;
    Count index_ = 0;
    Phase phase_ = Phase::contributing;
    Range missing_{};
};

template <typename Routine, typename Job>
constexpr Algorithm row(std::string_view name, std::string_view summary, Count segment = default_segment) {
    return {.name = name,
            .summary = summary,
            .run = run_on_board<Routine, Job>,
            .needs = Fact::shared_memory,
            .defaults = {.segment = segment},
            .shortcut = name == "slots" ? AnyShortcut(&pair_shortcut<Job>) : AnyShortcut()};
}

constexpr Count no_segment = 0;

template <typename Job>
constexpr Algorithm central_row(std::string_view summary) {
    Algorithm central = row<Central, Job>("slots_central", summary, no_segment);
    central.variants = Central::variants;
    return central;
}

constexpr Algorithm rows[] = {
    row<PostAndRead<NoData>, Barrier>(
        "slots", "Each rank sets a flag in shared memory, and reads all the others", no_segment),
    central_row<Barrier>("One rank sees in shared memory that all have come, and releases them"),
    row<PostAndRead<WholeVectors>, Allreduce>(
        "slots", "Each rank posts its input in shared memory, and folds all the others' from there"),
    central_row<Allreduce>("One rank folds all inputs in shared memory, and posts the result"),
    row<PostAndRead<Shares>, Allreduce>(
        "slots_split", "Each rank folds a share of the vector in shared memory, and copies out the others"),
    row<PostAndRead<WholeVectors>, Reduce>(
        "slots", "Each rank posts its input in shared memory, and the root folds them from there"),
    row<PostAndRead<Shares>, Reduce>(
        "slots_split",
        "Each rank folds a share of the vector in shared memory, and the root copies them out"),
    row<PostAndRead<OwnBlocks>, ReduceScatter>(
        "slots", "Each rank posts the others' blocks in shared memory, and folds its own from there"),
    row<PostAndRead<WholeVectors>, Scan>(
        "slots", "Each rank posts its input in shared memory, and folds those of earlier ranks from there"),
};

}  // namespace

Table reducing_algorithms() { return rows; }

}  // namespace methane::coll::node
