// Collective steps. The model computes each rank's result from all ranks' inputs, in rank order.
#include <fmt/core.h>

#include <memory>
#include <utility>

#include "stage.hpp"

namespace methane::chaos {
namespace {

// Reads a value as the map x -> ax + b on 16 bits, and composes two. That associates, but does not commute.
Value compose(Value first, Value second) {
    const Value factor = (first >> 16 | 1) * (second >> 16 | 1), offset = (second >> 16 | 1) * first + second;
    return factor << 16 | (offset & 0xffff);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
void compose_all(void* in, void* in_out, int* length, MPI_Datatype* /*type*/) {
    for (int index = 0; index < *length; ++index) {
        Value& result = static_cast<Value*>(in_out)[index];
        result = compose(static_cast<Value*>(in)[index], result);
    }
}

enum class Form { blocking, nonblocking, persistent };

// Blocks of a buffer, side by side.
struct Blocks {
    std::vector<int> counts, starts;
    int total = 0;

    void add(int count) {
        counts.push_back(count);
        starts.push_back(std::exchange(total, total + count));
    }
};

// One call. It lives until its result has been checked.
class Collective : public std::enable_shared_from_this<Collective> {
public:
    explicit Collective(Stage& stage)
        : stage_(stage),
          rank_(stage.rank),
          size_(stage.size),
          name_(stage.dice.next()),
          form_(Form(stage.dice.one_in(2) ? 0 : stage.dice.below(3))),
          root_(stage.dice.below(stage.size)),
          length_(stage.dice.length(16)),
          is_regular_(stage.dice.one_in(2)),
          in_place_(stage.dice.one_in(4)) {}

    void barrier() {
        prepare(0, 0, false);
        call("barrier", MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init);
    }

    void bcast() {
        prepare(0, length_, true);
        add_block(expected_, root_, 0, length_);
        if (rank_ == root_) initial_ = expected_;
        call("bcast", MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, output(), length_, result_->type(), root_);
    }

    void gather() {
        collect(rank_ == root_);
        if (is_regular_) {
            return call("gather", MPI_Gather, MPI_Igather, MPI_Gather_init, input(), sent_.total,
                        input_->type(), output(), length_, result_->type(), root_);
        }
        call("gatherv", MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, input(), sent_.total, input_->type(),
             output(), received_.counts.data(), received_.starts.data(), result_->type(), root_);
    }

    void allgather() {
        collect(true);
        if (is_regular_) {
            return call("allgather", MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, input(), sent_.total,
                        input_->type(), output(), length_, result_->type());
        }
        call("allgatherv", MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, input(), sent_.total,
             input_->type(), output(), received_.counts.data(), received_.starts.data(), result_->type());
    }

    void scatter() {
        in_place_ = false;
        for (int to = 0; to < size_ && rank_ == root_; ++to) send_block(to, length_between(root_, to));
        receive_block(root_, rank_, length_between(root_, rank_));
        prepare(sent_.total, received_.total, true);
        if (is_regular_) {
            return call("scatter", MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, input(), length_,
                        input_->type(), output(), length_, result_->type(), root_);
        }
        call("scatterv", MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, input(), sent_.counts.data(),
             sent_.starts.data(), input_->type(), output(), received_.total, result_->type(), root_);
    }

    void alltoall() {
        for (int peer = 0; peer < size_; ++peer) {
            // In place, what goes to a rank must be as long as what comes from it.
            const int common = length_between(std::min(rank_, peer), std::max(rank_, peer));
            send_block(peer, in_place_ ? common : length_between(rank_, peer));
            receive_block(peer, rank_, in_place_ ? common : length_between(peer, rank_));
        }
        prepare(sent_.total, received_.total, true);
        if (in_place_) initial_ = inputs_;
        if (is_regular_) {
            return call("alltoall", MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, input(), length_,
                        input_->type(), output(), length_, result_->type());
        }
        call("alltoallv", MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, input(), sent_.counts.data(),
             sent_.starts.data(), input_->type(), output(), received_.counts.data(), received_.starts.data(),
             result_->type());
    }

    void reduce() {
        in_place_ &= rank_ == root_;
        fold(length_, size_, 0, rank_ == root_ ? length_ : 0);
        call("reduce", MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, input(), output(), length_, MPI_UNSIGNED,
             op_, root_);
    }

    void allreduce() {
        fold(length_, size_, 0, length_);
        call("allreduce", MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init, input(), output(), length_,
             MPI_UNSIGNED, op_);
    }

    void scan() {
        fold(length_, rank_ + 1, 0, length_);
        call("scan", MPI_Scan, MPI_Iscan, MPI_Scan_init, input(), output(), length_, MPI_UNSIGNED, op_);
    }

    void exscan() {
        in_place_ = false;
        fold(length_, rank_, 0, rank_ == 0 ? 0 : length_);
        call("exscan", MPI_Exscan, MPI_Iexscan, MPI_Exscan_init, input(), output(), length_, MPI_UNSIGNED,
             op_);
    }

    void reduce_scatter() {
        in_place_ = false;
        for (int to = 0; to < size_; ++to) sent_.add(length_between(0, to));
        fold(sent_.total, size_, sent_.starts[rank_], sent_.counts[rank_]);
        if (is_regular_) {
            return call("reduce_scatter_block", MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
                        MPI_Reduce_scatter_block_init, input(), output(), length_, MPI_UNSIGNED, op_);
        }
        call("reduce_scatter", MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init, input(),
             output(), sent_.counts.data(), MPI_UNSIGNED, op_);
    }

private:
    int length_between(int from, int to) const {
        if (is_regular_) return length_;
        const Value drawn = value_of(name_, from, to, -1);
        return drawn % 4 == 0 ? 0 : static_cast<int>(drawn / 4 % (length_ + 1));
    }

    void add_block(std::vector<Value>& values, int from, int to, int length) const {
        for (int index = 0; index < length; ++index) values.push_back(value_of(name_, from, to, index));
    }
    void send_block(int to, int length) {
        sent_.add(length);
        add_block(inputs_, rank_, to, length);
    }
    void receive_block(int from, int to, int length) {
        received_.add(length);
        add_block(expected_, from, to, length);
    }

    void collect(bool receives) {
        in_place_ &= receives;
        send_block(0, length_between(rank_, 0));
        for (int from = 0; from < size_ && receives; ++from) receive_block(from, 0, length_between(from, 0));
        prepare(sent_.total, received_.total, true);
        if (!in_place_) return;
        initial_.assign(received_.starts[rank_], Data::untouched);
        initial_.insert(initial_.end(), inputs_.begin(), inputs_.end());
    }

    // Expects `kept` elements from `first` on of the first `ranks` ranks' vectors, combined.
    void fold(int length, int ranks, int first, int kept) {
        const int kind = stage_.dice.below(4);
        op_ = kind == 0 ? MPI_SUM : kind == 1 ? MPI_MAX : MPI_BXOR;
        if (kind == 3) MPI_Op_create(compose_all, 0, &op_);
        owns_op_ = kind == 3;
        add_block(inputs_, rank_, 0, length);
        for (int index = first; index < first + kept; ++index) {
            Value total = value_of(name_, 0, 0, index);
            for (int from = 1; from < ranks; ++from) {
                const Value next = value_of(name_, from, 0, index);
                const Value results[] = {total + next, std::max(total, next), total ^ next,
                                         compose(total, next)};
                total = results[kind];
            }
            expected_.push_back(total);
        }
        prepare(length, kept, false);
        if (in_place_) initial_ = inputs_;
    }

    void prepare(int input_length, int result_length, bool may_have_gaps) {
        const auto layout = [&] {
            return may_have_gaps && stage_.own_dice.one_in(3) ? Layout::spaced : Layout::dense;
        };
        input_ = std::make_unique<Data>(input_length, layout());
        result_ = std::make_unique<Data>(result_length, layout());
        for (int index = 0; index < input_length; ++index) (*input_)[index] = inputs_[index];
    }
    const void* input() { return in_place_ ? MPI_IN_PLACE : input_->address(); }
    void* output() { return result_->address(); }

    void reset_result() {
        for (int index = 0; index < result_->length(); ++index)
            (*result_)[index] = index < std::ssize(initial_) ? initial_[index] : Data::untouched;
    }
    void check(const char* call_name) {
        const std::string what =
            fmt::format("{} (form {}, root {}, length {}, in place: {}) on rank {} of {}", call_name,
                        static_cast<int>(form_), root_, length_, in_place_, rank_, size_);
        result_->expect(expected_, what);
        input_->expect(inputs_, "the input of " + what);
    }

    template <typename Blocking, typename Nonblocking, typename Persistent, typename... Arguments>
    void call(const char* call_name, Blocking blocking, Nonblocking nonblocking, Persistent persistent,
              Arguments... arguments) {
        std::vector<MPI_Request> request(1);
        reset_result();
        if (form_ == Form::blocking) {
            blocking(arguments..., stage_.comm);
            check(call_name);
        } else if (form_ == Form::nonblocking) {
            nonblocking(arguments..., stage_.comm, request.data());
            stage_.defer(request[0], [self = shared_from_this(), call_name] { self->check(call_name); });
        } else {
            persistent(arguments..., stage_.comm, MPI_INFO_NULL, request.data());
            for (int rounds = stage_.dice.below(8); rounds > 0; --rounds) {
                reset_result();
                MPI_Start(request.data());
                stage_.dawdle();
                stage_.complete(request);
                check(call_name);
            }
            MPI_Request_free(request.data());
        }
        if (owns_op_) MPI_Op_free(&op_);
    }

    Stage& stage_;
    const int rank_, size_;
    const std::uint64_t name_;
    const Form form_;
    const int root_, length_;
    const bool is_regular_;
    bool in_place_, owns_op_ = false;
    MPI_Op op_ = MPI_OP_NULL;
    Blocks sent_, received_;
    std::vector<Value> inputs_, initial_, expected_;  // the latter two of the result
    std::unique_ptr<Data> input_, result_;
};

}  // namespace

void run_collective(Stage& stage) {
    constexpr void (Collective::*kinds[])() = {
        &Collective::barrier, &Collective::bcast,    &Collective::gather,        &Collective::allgather,
        &Collective::scatter, &Collective::alltoall, &Collective::reduce,        &Collective::allreduce,
        &Collective::scan,    &Collective::exscan,   &Collective::reduce_scatter};
    const auto kind = kinds[stage.dice.below(std::size(kinds))];
    (*std::make_shared<Collective>(stage).*kind)();
}

}  // namespace methane::chaos
