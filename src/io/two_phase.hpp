// A collective access. If the ranks' bytes are interleaved, the file is cut into blocks, which are dealt to
// the aggregators in turn. Ranks send their part of each block to its aggregator, which writes it in one
// piece; a read goes the other way. Otherwise each rank makes its own Transfer.
//
// There are no rounds. Every rank takes its blocks in ascending order, as a contributor and as an aggregator,
// so the lowest unfinished block can always move. Memory is a few blocks, however long the access.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "coll/task.hpp"
#include "device/messaging.hpp"
#include "io/agreement.hpp"
#include "io/stage.hpp"
#include "io/stripes.hpp"
#include "io/transfer.hpp"

namespace methane::io {

class TwoPhase {
public:
    // All ranks make theirs in the same order, with the same `serial`. With an `observer`, which is
    // woken when it may be ready, it waits for nobody.
    TwoPhase(device::Team& team, unsigned serial, const Target& target, UserData& data,
             device::Activity* observer);
    TwoPhase(const TwoPhase&) = delete;
    TwoPhase& operator=(const TwoPhase&) = delete;

    bool done() const { return contributing_.done() && aggregating_.done(); }
    bool is_ready() const { return contributor_.is_ready() || aggregator_.is_ready(); }
    void step();
    // Once done: what went wrong with this rank's data, here or at an aggregator.
    const std::optional<Error>& failure() const { return failure_; }

private:
    // What each rank tells all the others first. Rank 0's hints count.
    struct Summary {
        Extent extent;
        Count bytes, runs;
        Hints::Policy policy;
        bool ascends;
    };
    struct Piece;
    // What a rank tells an aggregator about each block that its extent touches.
    struct Header {
        Count stripes = 0, bytes = 0;
        Piece* piece = nullptr;  // an aggregator copies its own part straight from or to it
    };
    // One rank's part of a block, while it is on its way.
    struct Piece {
        int aggregator;
        Header header;
        Stripes stripes;
        Stage stage;
        std::span<std::byte> bytes;
        Count arrived = 0;  // in a read
        ErrorReport verdict;
        std::array<device::RequestPtr, 4> requests;
    };
    enum class Message { header, stripes, data, verdict };

    // Where one of the two coroutines waits for a request.
    struct Waiting {
        bool is_ready() const { return coroutine && (!request || request->done()); }

        std::coroutine_handle<> coroutine;
        const device::Request* request = nullptr;
    };
    struct Awaiter;

    coll::Task take_part();
    bool plan();
    bool is_worth_aggregating(Count bytes, Count runs) const;
    Extent block(Count number) const;
    int aggregator_of(Count block) const;

    coll::Task contribute();
    void post(Piece& piece, Extent block, Range range);
    void conclude(Piece& piece);

    coll::Task aggregate(Count first_block);
    coll::Task serve(Extent block);
    coll::Task exchange(int rank, const Header& header, std::span<std::byte> image);
    void write_filled(Extent block);

    device::RequestPtr send(int rank, Message kind, const void* data, Count size);
    device::RequestPtr receive(int rank, Message kind, void* data, Count size);
    template <typename Step>
    void keeping_failure(const Step& step);

    device::Team& team_;
    int first_tag_;
    Target target_;
    UserData& data_;
    device::Activity* observer_;
    std::optional<Error> failure_;

    Summary own_{};
    std::vector<Summary> summaries_;
    Extent whole_;
    Hints::Policy policy_;
    bool is_at_end_ = false;  // a read has met the end of the file

    Stage image_, packed_;  // the aggregator's block, and one rank's part of it
    Stripes stripes_;
    Coverage coverage_;

    Waiting contributor_, aggregator_;
    coll::Task aggregating_, contributing_;
};

}  // namespace methane::io
