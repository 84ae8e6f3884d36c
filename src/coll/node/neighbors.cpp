// A neighborhood allgather sends every neighbor the same block, so one post serves them all.
#include "coll/node/module.hpp"
#include "coll/node/pair.hpp"

namespace methane::coll::node {
namespace {

bool lists(std::span<const int> neighbors, int rank) {
    return std::find(neighbors.begin(), neighbors.end(), rank) != neighbors.end();
}

// It takes one step. Only neighbors know a block's length, so a long one is announced in that step and then
// travels as messages.
class Neighborhood {
public:
    Neighborhood(Board& board, const View& view, const NeighborExchange& job, const Parameters& parameters)
        : board_(board),
          view_(view),
          job_(job),
          most_bytes_(std::min(parameters.segment, board.longest_part(1))),
          reads_other_(board.is_pair() && lists(job.neighbors.sources, other())) {
        const Board::Start start =
            board.begin_for(1, board.is_pair() && lists(job.neighbors.destinations, other()), reads_other_);
        step_ = start.first;
        has_posted_ = start.has_posted;
    }

    Awaited advance() {
        if (!has_posted_) {
            if (const Awaited room = post()) return room;
            has_posted_ = true;
        }
        for (; next_ < std::ssize(job_.neighbors.sources); ++next_) {
            if (const Awaited post = read(job_.neighbors.sources[next_], job_.receive[next_])) return post;
        }
        if (reads_other_) {
            board_.keep_memory_of(board_.post_of(other(), step_));
            board_.note_all_finished(step_ - 1);
        }
        board_.finish(step_);
        return {};
    }

    Task conclude() { return wait_for(view_, messages_); }

private:
    int other() const { return 1 - board_.rank(); }
    bool is_another_rank(int neighbor) const { return neighbor != proc_null && neighbor != board_.rank(); }

    Awaited post() {
        const std::span<const int> readers = job_.neighbors.destinations;
        if (std::none_of(readers.begin(), readers.end(), [&](int rank) { return is_another_rank(rank); }))
            return {};
        const ConstBuffer& block = job_.send.first;
        const bool is_long = block.bytes() > most_bytes_;
        const Count bytes = is_long ? 0 : block.bytes();
        if (const Awaited room = board_.make_room(step_, bytes, board_.is_pair())) return room;
        Cell& cell = board_.cell(board_.rank(), step_);
        const Post post{board_.claim(cell, step_, bytes, board_.is_pair()),
                        is_long ? most_bytes_ + 1 : bytes};
        board_.fill(post.data, block, 0, bytes);
        board_.publish(cell, step_, post, {});
        for (const int reader : readers) {
            if (!is_another_rank(reader)) continue;
            board_.wake({reader, 1});
            if (is_long) messages_.push_back(view_.post_send(block, reader));
        }
        return {};
    }

    Awaited read(int source, const Buffer& block) {
        if (source == board_.rank()) {
            board_.fitting(source, job_.send.first.bytes(), block.bytes());
            copy(job_.send.first, block);
        }
        if (!is_another_rank(source)) return {};
        Range missing{source, 1};
        if (const Awaited posted = board_.first_missing(missing, step_)) return posted;
        const Post post = board_.post_of(source, step_);
        if (post.part_bytes > most_bytes_) {
            messages_.push_back(view_.post_receive(block, source));
        } else {
            unpack(block, 0, std::span(post.data, board_.fitting(source, post.part_bytes, block.bytes())));
        }
        return {};
    }

    Board& board_;
    const View& view_;
    const NeighborExchange& job_;
    Count most_bytes_;
    bool reads_other_;
    Step step_ = 0;
    bool has_posted_ = false;
    int next_ = 0;  // source
    Transfers messages_;
};

constexpr Algorithm rows[] = {
    {.name = "slots",
     .summary = "A block of up to a segment is posted once in shared memory; a longer one goes as messages",
     .run = run_on_board<Neighborhood, NeighborExchange>,
     .needs = Fact::shared_memory,
     .defaults = {.segment = default_segment},
     .only_for = {Collective::neighbor_allgather, Collective::neighbor_allgatherv},
     .shortcut = &pair_shortcut<NeighborExchange>},
};

}  // namespace

Table neighbor_algorithms() { return rows; }

}  // namespace methane::coll::node
