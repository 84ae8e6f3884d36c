#include "io/two_phase.hpp"

#include <algorithm>

#include "coll/collectives.hpp"
#include "datatype/constructors.hpp"

namespace methane::io {
namespace {

constexpr int kinds_of_message = 4;

bool overlap(Extent one, Extent other) { return one.start < other.end && other.start < one.end; }

}  // namespace

// Without a request, and unless `pauses`, there is nothing to wait for. A pause lets other work have a turn.
struct TwoPhase::Awaiter {
    Waiting& waiting;
    const device::Request* request;
    bool pauses;

    Awaiter(Waiting& where, const device::RequestPtr& awaited)
        : waiting(where), request(awaited.get()), pauses(false) {}
    explicit Awaiter(Waiting& where) : waiting(where), request(nullptr), pauses(true) {}

    bool await_ready() const { return !pauses && (!request || request->done()); }
    void await_suspend(std::coroutine_handle<> coroutine) const { waiting = {coroutine, request}; }
    void await_resume() const {
        if (request && request->error()) throw *request->error();
    }
};

TwoPhase::TwoPhase(device::Team& team, unsigned serial, const Target& target, UserData& data,
                   device::Activity* observer)
    : team_(team),
      first_tag_(static_cast<int>(serial % (largest_tag / kinds_of_message)) * kinds_of_message),
      target_(target),
      data_(data),
      observer_(observer),
      summaries_(team.size()) {
    const View& view = *target.view;
    // A sample is enough to tell long runs from short ones.
    const Range sample{target.range.start, std::min(target.range.size, 256 * kibibyte)};
    own_.extent = view.extent_of(target.range);
    own_.bytes = target.range.size;
    own_.runs = sample.size == 0 ? 0 : view.runs_in(sample) * (target.range.size / sample.size);
    own_.policy = target.policy;
    own_.ascends = view.ascends(target.range);
    contributing_ = take_part();
}

void TwoPhase::step() {
    for (Waiting* waiting : {&contributor_, &aggregator_})
        if (waiting->is_ready()) std::exchange(waiting->coroutine, nullptr).resume();
    for (const coll::Task* task : {&contributing_, &aggregating_})
        if (task->done()) task->check();
}

// A rank that has failed still plays its part, so that the others finish.
template <typename Step>
void TwoPhase::keeping_failure(const Step& step) {
    if (!failure_) failure_ = attempt(step);
}

device::RequestPtr TwoPhase::send(int rank, Message kind, const void* data, Count size) {
    return device::start_send(team_, bytes_at(data, size), {rank, first_tag_ + static_cast<int>(kind)},
                              device::SendMode::standard, observer_);
}

device::RequestPtr TwoPhase::receive(int rank, Message kind, void* data, Count size) {
    return device::start_receive(team_, bytes_at(data, size), {rank, first_tag_ + static_cast<int>(kind)},
                                 observer_);
}

coll::Task TwoPhase::take_part() {
    const coll::Allgather job{bytes_at(&own_, sizeof own_),
                              coll::Blocks::regular(bytes_at(summaries_.data(), sizeof own_))};
    device::RequestPtr gathering;
    if (observer_) {
        gathering = coll::start(team_, job, coll::Among::all, observer_);
    } else {
        coll::run(team_, job);
    }
    co_await Awaiter(contributor_);
    co_await Awaiter(contributor_, gathering);

    if (plan()) {
        const Count first = whole_.start / policy_.buffer_size;
        for (Count number = first; number < first + policy_.aggregators; ++number)
            if (aggregator_of(number) == team_.rank()) aggregating_ = aggregate(number);
        co_await contribute();
        co_return;
    }
    Transfer transfer(target_, data_);
    while (!transfer.done() && !failure_) {
        keeping_failure([&] { transfer.step(); });
        co_await Awaiter(contributor_);
    }
}

// Returns whether to aggregate. Every rank comes to the same answer.
bool TwoPhase::plan() {
    policy_ = summaries_.front().policy;
    std::vector<Extent> extents;
    extents.reserve(summaries_.size());
    Count bytes = 0, runs = 0;
    for (const Summary& summary : summaries_) {
        if (!summary.ascends) return false;
        if (summary.bytes > 0) extents.push_back(summary.extent);
        bytes += summary.bytes;
        runs += summary.runs;
    }
    if (extents.empty() || policy_.aggregation == Use::disable) return false;

    std::sort(extents.begin(), extents.end(),
              [](Extent one, Extent other) { return one.start < other.start; });
    whole_ = extents.front();
    bool is_interleaved = false;
    for (const Extent extent : std::span(extents).subspan(1)) {
        is_interleaved |= extent.start < whole_.end;
        whole_.end = std::max(whole_.end, extent.end);
    }
    // Each block costs messages even if it is empty.
    constexpr Count sparsest = 64;
    if (whole_.size() > policy_.buffer_size && whole_.size() / sparsest > bytes) return false;
    return policy_.aggregation == Use::enable || (is_interleaved && is_worth_aggregating(bytes, runs));
}

// Aggregation saves the file system work, at the price of moving all data once more.
bool TwoPhase::is_worth_aggregating(Count bytes, Count runs) const {
    const Count run = bytes / runs;
    if (!target_.storage->is_local()) return run < policy_.buffer_size;
    // Ranks that go to the page cache on their own each map every page that they have bytes in.
    constexpr Count page = 4 * kibibyte;
    const Count sharers = std::min<Count>(page / run, team_.size());
    return sharers > (target_.direction == Direction::write ? 1 : 4);
}

Extent TwoPhase::block(Count number) const {
    return {std::max(whole_.start, number * policy_.buffer_size),
            std::min(whole_.end, (number + 1) * policy_.buffer_size)};
}

// Ranks of a node usually have consecutive numbers, so even spacing spreads the aggregators over the nodes.
int TwoPhase::aggregator_of(Count block) const {
    return static_cast<int>(block % policy_.aggregators * team_.size() / policy_.aggregators);
}

coll::Task TwoPhase::contribute() {
    if (own_.bytes == 0) co_return;
    // Enough pieces are under way to keep every aggregator busy, unless they would take too much memory.
    constexpr Count most_held_bytes = 32 * mebibyte;
    const std::size_t most_pieces = 2 * static_cast<std::size_t>(policy_.aggregators);
    const auto memory_of = [](const Piece& piece) {
        return piece.stage.buffer().count + piece.header.stripes * Count{sizeof(Stripe)};
    };
    std::deque<Piece> pieces;
    Count held_bytes = 0, number = own_.extent.start / policy_.buffer_size;
    for (Range rest = target_.range; rest.size > 0 || !pieces.empty();) {
        if (rest.size > 0 && pieces.size() < most_pieces && held_bytes < most_held_bytes) {
            const Range range{rest.start, target_.view->bytes_before(block(number).end, rest)};
            pieces.emplace_back().aggregator = aggregator_of(number);
            post(pieces.back(), block(number++), range);
            held_bytes += memory_of(pieces.back());
            rest = {range.end(), rest.size - range.size};
            continue;
        }
        for (const device::RequestPtr& request : pieces.front().requests)
            co_await Awaiter(contributor_, request);
        conclude(pieces.front());
        held_bytes -= memory_of(pieces.front());
        pieces.pop_front();
    }
}

void TwoPhase::post(Piece& piece, Extent block, Range range) {
    const bool writes = target_.direction == Direction::write;
    if (range.size > 0)
        keeping_failure([&] {
            if (data_.is_plain()) {
                piece.bytes = data_.borrow(range.size);
            } else {
                piece.stage = Stage(range.size);
                piece.bytes = std::span(piece.stage.buffer().data(), range.size);
                if (writes) data_.take(piece.bytes);
            }
            piece.stripes = stripes_of(*target_.view, range, block.start);
            piece.header = {std::ssize(piece.stripes), range.size, &piece};
        });
    const int rank = piece.aggregator;
    piece.requests[0] = send(rank, Message::header, &piece.header, sizeof piece.header);
    if (piece.header.bytes == 0) return;
    piece.requests[3] = receive(rank, Message::verdict, &piece.verdict, sizeof piece.verdict);
    if (rank == team_.rank()) return;
    piece.requests[1] =
        send(rank, Message::stripes, piece.stripes.data(), piece.header.stripes * Count{sizeof(Stripe)});
    piece.requests[2] = writes ? send(rank, Message::data, piece.bytes.data(), range.size)
                               : receive(rank, Message::data, piece.bytes.data(), range.size);
}

void TwoPhase::conclude(Piece& piece) {
    if (piece.header.bytes == 0) return;
    keeping_failure([&] {
        if (piece.verdict.error_class != ErrorClass::success)
            throw piece.verdict.as_error_of(piece.aggregator);
        if (target_.direction == Direction::write) return;
        if (piece.requests[2]) piece.arrived = piece.requests[2]->status().bytes;
        const Count arrived = is_at_end_ ? 0 : piece.arrived;
        is_at_end_ = arrived < piece.header.bytes;
        if (data_.is_plain()) return data_.give_back(piece.header.bytes - arrived);
        data_.give(piece.bytes.first(arrived));
    });
}

coll::Task TwoPhase::aggregate(Count first_block) {
    const Count largest = std::min(whole_.size(), policy_.buffer_size);
    image_ = Stage(largest);
    packed_ = Stage(largest);
    for (Count number = first_block; block(number).size() > 0; number += policy_.aggregators) {
        co_await Awaiter(aggregator_);
        co_await serve(block(number));
    }
}

coll::Task TwoPhase::serve(Extent block) {
    const bool writes = target_.direction == Direction::write;
    std::byte* const image = image_.buffer().data();
    std::vector<int> contributors;
    std::optional<Error> failure;
    Count present = writes ? block.size() : 0;
    for (int turn = 0; turn < team_.size(); ++turn) {
        const int rank = (team_.rank() + turn) % team_.size();
        if (!overlap(summaries_[rank].extent, block)) continue;
        Header header;
        const device::RequestPtr request = receive(rank, Message::header, &header, sizeof header);
        co_await Awaiter(aggregator_, request);
        if (header.bytes == 0) continue;
        if (contributors.empty() && writes) coverage_.reset(block.size());
        if (contributors.empty() && !writes)
            failure = attempt(
                [&] { present = target_.storage->read(block.start, std::span(image, block.size())); });
        contributors.push_back(rank);
        co_await exchange(rank, header, std::span(image, present));
    }
    if (writes && !contributors.empty()) failure = attempt([&] { write_filled(block); });

    const ErrorReport verdict = failure ? ErrorReport(*failure) : ErrorReport();
    for (const int rank : contributors) {
        const device::RequestPtr request =
            send(rank, Message::verdict, &verdict, failure ? sizeof verdict : 0);
        co_await Awaiter(aggregator_, request);
    }
}

// Moves one rank's part into or out of the image.
coll::Task TwoPhase::exchange(int rank, const Header& header, std::span<std::byte> image) {
    const bool is_own = rank == team_.rank();
    const Stripes& stripes = is_own ? header.piece->stripes : stripes_;
    std::byte* const packed = is_own ? header.piece->bytes.data() : packed_.buffer().data();
    device::RequestPtr request;
    if (!is_own) {
        stripes_.resize(header.stripes);
        request = receive(rank, Message::stripes, stripes_.data(), header.stripes * Count{sizeof(Stripe)});
        co_await Awaiter(aggregator_, request);
    }
    if (target_.direction == Direction::write) {
        if (!is_own) request = receive(rank, Message::data, packed, header.bytes);
        co_await Awaiter(aggregator_, request);
        scatter(stripes, packed, image.data());
        coverage_.add(stripes);
    } else if (is_own) {
        header.piece->arrived = gather(stripes, image, packed);
    } else {
        request = send(rank, Message::data, packed, gather(stripes, image, packed));
        co_await Awaiter(aggregator_, request);
    }
}

// Bytes that nobody sent must stay as they are, so a block with holes is written through a view of the rest.
void TwoPhase::write_filled(Extent block) {
    constexpr std::size_t most_runs = 16384;
    std::byte* const image = image_.buffer().data();
    std::vector<Count> offsets, sizes;
    for (Extent run = coverage_.next(0); run.size() > 0;) {
        offsets.clear();
        sizes.clear();
        for (; run.size() > 0 && offsets.size() < most_runs; run = coverage_.next(run.end)) {
            offsets.push_back(run.start);
            sizes.push_back(run.size());
        }
        const Ref<Datatype> filled = make_hindexed(sizes, offsets, byte_type());
        const View view(block.start, *filled);
        UserData data({image, 1, filled.get()});
        Transfer({target_.storage, &view, {0, filled->size()}, Direction::write, target_.policy}, data).run();
    }
}

}  // namespace methane::io
