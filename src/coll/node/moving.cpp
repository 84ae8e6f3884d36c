// The collectives that only move data: it is packed into posts, and unpacked from them.
#include "coll/node/module.hpp"
#include "coll/node/pair.hpp"
#include "coll/node/post_and_read.hpp"
#include "datatype/pack.hpp"

namespace methane::coll::node {
namespace {

// A collective as one rank sees it.
struct Flow {
    Contacts contacts;
    ConstBlocks send;  // by reader
    Blocks receive;    // by source
    bool is_personal;  // each reader gets a block of its own
    OwnBlock own = {};
};

Flow flow_of(const Board& board, const Bcast& job) {
    return {Contacts::one_to_all(board, job.root), ConstBlocks::repeated(job.data),
            Blocks::repeated(job.data), false};
}
Flow flow_of(const Board& board, const Scatter& job) {
    return {Contacts::one_to_all(board, job.root), job.send, Blocks::repeated(job.receive), true,
            own_block(board.rank(), job)};
}
Flow flow_of(const Board& board, const Gather& job) {
    return {Contacts::all_to_one(board, job.root), ConstBlocks::repeated(job.send), job.receive, false,
            own_block(board.rank(), job)};
}
Flow flow_of(const Board& board, const Allgather& job) {
    return {Contacts::all_to_all(board), ConstBlocks::repeated(job.send), job.receive, false,
            own_block(board.rank(), job)};
}
Flow flow_of(const Board& board, const Alltoall& job) {
    return {Contacts::all_to_all(board), job.send, job.receive, true, own_block(board.rank(), job)};
}

// What the patterns here share.
class Mover {
public:
    Contacts contacts;

    int parts(Count = 0) const { return flow_.is_personal ? board_.size() - 1 : 1; }

protected:
    Mover(Board& board, const Flow& flow) : contacts(flow.contacts), board_(board), flow_(flow) {}

    // Calls `use` with the block for each part of a post, and that part's index.
    template <typename Use>
    void for_each_part(const Use& use) const {
        if (!flow_.is_personal) return use(flow_.send.first, 0);
        for (int part = 0; part < parts(); ++part) use(flow_.send[reader_of(part, board_.rank())], part);
    }

    // Calls `use` with each source, this rank's part of its post, and the length of that.
    template <typename Use>
    void for_each_source(Step step, const Use& use) const {
        for (int source = contacts.sources.first; source < contacts.sources.end(); ++source) {
            if (source == board_.rank()) continue;
            const Post post = board_.post_of(source, step);
            use(source, post.part(flow_.is_personal ? part_for(board_.rank(), source) : 0), post.part_bytes);
        }
    }

    Board& board_;
    Flow flow_;
};

// For collectives in which every rank knows the longest block. In place, a segment is posted before the one
// that replaces it is read.
class InSegments : public Mover {
public:
    template <typename Job>
    InSegments(Board& board, const View&, const Job& job, const Parameters& parameters)
        : Mover(board, flow_of(board, job)),
          segments_(longest_block(), 1, std::min(parameters.segment, board.longest_part(parts()))) {}

    Count steps() const { return segments_.number(); }
    Count part_bytes(Count index) const { return segments_.length(index, flow_.send.first.bytes()); }

    void write(Count index, const Post& post) const {
        for_each_part([&](const ConstBuffer& block, int part) {
            board_.fill(post.part(part), block, segments_.start(index), post.part_bytes);
        });
    }

    // The own block goes by segments too, since an allgather has just had that segment in its cache.
    void after_posting(Count index) const {
        const auto& [from, to] = flow_.own;
        if (from.address == to.address && from.type == to.type) return;
        if (to.is_contiguous()) {
            const Count start = segments_.start(index), bytes = std::min(from.bytes(), to.bytes());
            pack(from, start, std::span(to.data() + start, segments_.length(index, bytes)));
        } else if (index == 0) {
            copy(from, to);
        }
    }

    void read(Count index, Step step) const {
        for_each_source(step, [&](int source, const std::byte* data, Count sent) {
            const Buffer block = flow_.receive[source];
            const Count bytes = board_.fitting(source, sent, segments_.length(index, block.bytes()));
            unpack(block, segments_.start(index), std::span(data, bytes));
        });
    }

private:
    Count longest_block() const {
        if (contacts.sources.size == 0) return flow_.send.first.bytes();
        if (!flow_.receive.layout) return flow_.receive.first.bytes();
        Count longest = 0;
        for (int rank = 0; rank < board_.size(); ++rank)
            longest = std::max(longest, flow_.receive[rank].bytes());
        return longest;
    }

    Segments segments_;
};

// For the v and w forms in which only a block's two ends know its length. It takes one step, and blocks that
// are too long for it travel as messages. Each part starts with its block's length, unless it is the only
// one. Then the post's own length tells: for a long block, it is a byte more than a short one can have.
class WithLengths : public Mover {
public:
    template <typename Job>
    WithLengths(Board& board, const View& view, const Job& job, const Parameters& parameters)
        : Mover(board, flow_of(board, job)),
          view_(view),
          prefix_(parts() > 1 ? sizeof(Count) : 0),
          most_bytes_(std::min(parameters.segment, board.longest_part(parts()) - prefix_)) {
        // A long message that came before its receive would be copied once more.
        for (int source = contacts.sources.first; source < contacts.sources.end(); ++source) {
            if (source != board_.rank() && flow_.receive[source].bytes() > most_bytes_)
                messages_.push_back(view.post_receive(flow_.receive[source], source));
        }
        for (int reader = contacts.readers.first; reader < contacts.readers.end(); ++reader) {
            if (reader == board_.rank()) continue;
            const ConstBuffer block = flow_.send[reader];
            if (block.bytes() > most_bytes_) {
                messages_.push_back(view.post_send(block, reader));
            } else {
                longest_short_ = std::max(longest_short_, block.bytes());
            }
        }
    }

    static Count steps() { return 1; }
    Count part_bytes(Count) const { return prefix_ + longest_short_; }

    void write(Count, Post& post) const {
        for_each_part([&](const ConstBuffer& block, int part) {
            const Count bytes = block.bytes();
            if (prefix_ > 0) std::memcpy(post.part(part), &bytes, sizeof bytes);
            if (bytes <= most_bytes_) return board_.fill(post.part(part) + prefix_, block, 0, bytes);
            if (prefix_ == 0) post.part_bytes = most_bytes_ + 1;
        });
    }

    void after_posting(Count) const { copy(flow_.own.sent, flow_.own.room); }

    void read(Count, Step step) {
        std::size_t early_receives = 0;
        for_each_source(step, [&](int source, const std::byte* data, Count sent) {
            const Buffer block = flow_.receive[source];
            if (prefix_ > 0) std::memcpy(&sent, data, sizeof sent);
            if (block.bytes() > most_bytes_) {
                device::Request& receive = *messages_[early_receives++];
                if (sent > most_bytes_) return;
                receive.cancel();
            } else if (sent > most_bytes_) {
                return messages_.push_back(view_.post_receive(block, source));
            }
            unpack(block, 0, std::span(data + prefix_, board_.fitting(source, sent, block.bytes())));
        });
    }

    Task conclude() { return wait_for(view_, messages_); }

private:
    const View& view_;
    Count prefix_, most_bytes_, longest_short_ = 0;
    Transfers messages_;
};

template <typename Job>
constexpr Algorithm in_segments(std::string_view summary, Fact needs = Fact::regular) {
    return {.name = "slots",
            .summary = summary,
            .run = run_on_board<PostAndRead<InSegments>, Job>,
            .needs = Fact::shared_memory | needs,
            .defaults = {.segment = default_segment},
            .shortcut = &pair_shortcut<Job>};
}

template <typename Job>
constexpr Algorithm with_lengths(CollectiveSet collectives) {
    return {.name = "slots",
            .summary = "Blocks of up to a segment go through shared memory in one step, the rest as messages",
            .run = run_on_board<PostAndRead<WithLengths>, Job>,
            .needs = Fact::shared_memory | Fact::separate_buffers,
            .defaults = {.segment = 8 * kibibyte},
            .only_for = collectives,
            .shortcut = &pair_shortcut<Job>};
}

constexpr Algorithm rows[] = {
    in_segments<Bcast>("The root posts each segment in shared memory, and all others copy it out"),
    in_segments<Scatter>("The root posts a segment of every block in shared memory, and each copies its own"),
    in_segments<Gather>("Each rank posts its segments in shared memory, and the root copies them out"),
    in_segments<Allgather>("Each rank posts its segments in shared memory, and copies out all others'",
                           Fact::none),
    in_segments<Alltoall>(
        "Each rank posts a segment of every block in shared memory, and copies out its own"),
    with_lengths<Scatter>(Collective::scatterv),
    with_lengths<Gather>(Collective::gatherv),
    with_lengths<Alltoall>({Collective::alltoallv, Collective::alltoallw}),
};

}  // namespace

Table moving_algorithms() { return rows; }

}  // namespace methane::coll::node
