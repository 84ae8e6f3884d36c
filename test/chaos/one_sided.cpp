// One-sided steps. A window holds a counter, a block that all ranks add to, and a block for each rank to put
// into. The model is a copy of every rank's window.
#include <algorithm>
#include <deque>

#include "stage.hpp"

namespace methane::chaos {
namespace {

enum class Synchronization { fence, post_and_start, lock_all, lock_each };

class Window {
public:
    explicit Window(Stage& stage)
        : stage_(stage),
          block_(1 + stage.dice.length(14)),
          length_(1 + block_ * (1 + stage.size)),
          model_(stage.size, std::vector<Value>(length_)) {
        const MPI_Aint bytes = length_ * MPI_Aint{sizeof(Value)};
        if (stage.dice.one_in(2)) {
            MPI_Win_allocate(bytes, sizeof(Value), MPI_INFO_NULL, stage.comm, &memory_, &window_);
        } else {
            own_memory_.resize(length_);
            memory_ = own_memory_.data();
            MPI_Win_create(memory_, bytes, sizeof(Value), MPI_INFO_NULL, stage.comm, &window_);
        }
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, stage.rank, 0, window_);
        std::fill_n(memory_, length_, 0);
        MPI_Win_unlock(stage.rank, window_);
        MPI_Barrier(stage.comm);
    }
    Window(const Window&) = delete;
    ~Window() { MPI_Win_free(&window_); }

    void write() {
        const std::uint64_t name = stage_.dice.next();
        const Value first_ticket = model_[0][0];
        std::vector<Value> tickets(stage_.size);
        std::deque<Data> origins;
        in_epoch([&](int target) {
            Data& ones = origins.emplace_back(1, Layout::dense);
            ones[0] = 1;
            MPI_Fetch_and_op(ones.address(), &tickets[target], MPI_UNSIGNED, target, 0, MPI_SUM, window_);
            Data& data = origins.emplace_back(block_, Layout(stage_.own_dice.below(4)));
            for (int index = 0; index < block_; ++index)
                data[index] = value_of(name, stage_.rank, target, index);
            MPI_Accumulate(data.address(), data.count(), data.type(), target, 1, block_, MPI_UNSIGNED,
                           MPI_SUM, window_);
            MPI_Put(data.address(), data.count(), data.type(), target, start_of(stage_.rank), block_,
                    MPI_UNSIGNED, window_);
        });
        for (int target = 0; target < stage_.size; ++target) {
            model_[target][0] += stage_.size;
            for (int origin = 0; origin < stage_.size; ++origin) {
                for (int index = 0; index < block_; ++index) {
                    const Value value = value_of(name, origin, target, index);
                    model_[target][1 + index] += value;
                    model_[target][start_of(origin) + index] = value;
                }
            }
        }
        // Each counter must have handed out each number once.
        MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UNSIGNED, tickets.data(), 1, MPI_UNSIGNED, stage_.comm);
        std::sort(tickets.begin(), tickets.end());
        for (int index = 0; index < stage_.size; ++index)
            expect_equal(tickets[index], first_ticket + index, "a ticket from MPI_Fetch_and_op");
    }

    void read() {
        std::deque<Data> copies;
        for (int target = 0; target < stage_.size; ++target)
            copies.emplace_back(length_, Layout(stage_.own_dice.below(4)));
        in_epoch([&](int target) {
            Data& copy = copies[target];
            MPI_Get(copy.address(), copy.count(), copy.type(), target, 0, length_, MPI_UNSIGNED, window_);
        });
        for (int target = 0; target < stage_.size; ++target)
            copies[target].expect(model_[target], "a window");
    }

private:
    int start_of(int origin) const { return 1 + block_ * (1 + origin); }

    // Visits every target once. On return, all ranks' accesses are complete everywhere.
    void in_epoch(const std::function<void(int)>& access) {
        const auto kind = Synchronization(stage_.dice.below(4));
        MPI_Group all = MPI_GROUP_NULL;
        MPI_Comm_group(stage_.comm, &all);
        if (kind == Synchronization::fence) MPI_Win_fence(MPI_MODE_NOPRECEDE, window_);
        if (kind == Synchronization::lock_all) MPI_Win_lock_all(0, window_);
        if (kind == Synchronization::post_and_start) {
            MPI_Win_post(all, 0, window_);
            MPI_Win_start(all, 0, window_);
        }
        const int first = stage_.own_dice.below(stage_.size);
        for (int visit = 0; visit < stage_.size; ++visit) {
            const int target = (first + visit) % stage_.size;
            if (kind == Synchronization::lock_each)
                MPI_Win_lock(stage_.own_dice.one_in(2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0,
                             window_);
            stage_.dawdle();
            access(target);
            if (kind == Synchronization::lock_all && stage_.own_dice.one_in(3))
                MPI_Win_flush(target, window_);
            if (kind == Synchronization::lock_each) MPI_Win_unlock(target, window_);
        }
        if (kind == Synchronization::fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
        if (kind == Synchronization::lock_all) MPI_Win_unlock_all(window_);
        if (kind == Synchronization::post_and_start) {
            MPI_Win_complete(window_);
            MPI_Win_wait(window_);
        }
        MPI_Group_free(&all);
        MPI_Barrier(stage_.comm);
    }

    Stage& stage_;
    const int block_, length_;
    std::vector<std::vector<Value>> model_;
    std::vector<Value> own_memory_;
    Value* memory_ = nullptr;
    MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace

void access_window(Stage& stage) {
    Window window(stage);
    for (int rounds = 1 + stage.dice.below(3); rounds > 0; --rounds) {
        window.write();
        window.read();
    }
}

}  // namespace methane::chaos
