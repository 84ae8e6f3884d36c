// A window. Each operation takes the most direct way to its target that exists:
//   1. loads and stores, if the target's memory is mapped here;
//   2. the netmod's put, get and atomics (native.hpp), for contiguous data on another node;
//   3. messages that the target serves (protocol.hpp).
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/pool.hpp"
#include "device/answer_forecast.hpp"
#include "device/team.hpp"
#include "rma/access.hpp"
#include "rma/control.hpp"
#include "rma/shared_block.hpp"

namespace methane::rma {

class Exposure;
class Messenger;
class Native;
struct Slot;

enum class Flavor { create, allocate, dynamic, shared };

// The MPI_MODE_ bits.
namespace assertion {
inline constexpr unsigned no_check = 1, no_precede = 2, no_put = 4, no_store = 8, no_succeed = 16;
}

// One rank's arguments to a call that makes a window.
struct Setup {
    Flavor flavor;
    void* base = nullptr;
    Count size = 0;
    Count unit = 1;
    Count alignment = 0;          // of allocated memory: 0 or a power of two
    bool allows_gaps = false;     // between the parts of a shared window
    bool has_simple_ops = false;  // a promise to accumulate only with ops that netmods have
    // The library's own. It takes nothing from the netmod, and its memory is touched only inside MPI calls.
    bool is_internal = false;
};

// For MPI_Finalize: lets go of the network's resources in windows that were never freed.
void close_leftover_windows();

class Window {
public:
    // One rank's part of the window.
    struct Part {
        std::byte* memory = nullptr;  // as this process sees it
        Count size = 0;
        Count unit = 1;
        bool is_mapped = false;
    };

    // Collective over `parent`.
    Window(device::Team& parent, const Setup& setup);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();
    // Both throw if an epoch is open. close() is collective, and the last call.
    void require_no_epoch() const;
    void close();

    Flavor flavor() const { return flavor_; }
    const device::Team& team() const { return *team_; }
    void set_label(std::string_view name) { team_->label().set("window", name); }
    const Part& part(int rank) const { return target(rank); }
    const Part& own_part() const { return targets_[team_->rank()]; }

    // For dynamic windows.
    void attach(void* base, Count size);
    void detach(const void* base);

    // Throws unless an epoch is open on the rank and the elements lie inside its part.
    Place locate(int rank, Count displacement, Count count, const Datatype& type);

    // The source fits in the destination. If there is a `request`, it says when the buffers are free again,
    // and stays empty if they are already.
    void put(const ConstBuffer& data, const Place& place, device::RequestPtr* request);
    void get(const Buffer& buffer, const Place& place, device::RequestPtr* request);
    void update(const Update& update, const Place& place, device::RequestPtr* request);

    // Shortcuts for plain arrays in mapped memory. They take any rank and displacement, and return false,
    // having done nothing, if the size is 0 or the operation is not plainly valid.
    [[gnu::always_inline]] bool try_put(const void* data, Count size, int rank, Count displacement) {
        std::byte* there = find_mapped(rank, displacement, size);
        if (!there) return false;
        copy_bytes(there, static_cast<const std::byte*>(data), size);
        note_put();
        return true;
    }
    [[gnu::always_inline]] bool try_get(void* buffer, Count size, int rank, Count displacement) {
        const std::byte* there = find_mapped(rank, displacement, size);
        if (there) copy_bytes(static_cast<std::byte*>(buffer), there, size);
        return there != nullptr;
    }
    // `kernel` and `result` may be null.
    [[gnu::always_inline]] bool try_update(Kernel kernel, const void* operand, void* result, Count count,
                                           Count size, int rank, Count displacement) {
        std::byte* there = find_mapped(rank, displacement, size);
        if (!there || !kernel || uses_native_atomics_) return false;
        const std::lock_guard guard(targets_[rank].control->update_lock);
        if (result) copy_bytes(static_cast<std::byte*>(result), there, size);
        kernel(operand, there, there, count);
        return true;
    }
    [[gnu::always_inline]] bool try_compare_and_swap(const void* value, const void* expected, void* result,
                                                     Count size, int rank, Count displacement) {
        std::byte* there = find_mapped(rank, displacement, size);
        if (!there || uses_native_atomics_) return false;
        const std::lock_guard guard(targets_[rank].control->update_lock);
        compare_and_swap(there, value, expected, result, size);
        return true;
    }

    void fence(unsigned assertions);

    void post(const device::ProcessMap& origins, unsigned assertions);
    void start(const device::ProcessMap& targets, unsigned assertions);
    void complete();
    void wait();
    bool test();

    void lock(LockType type, int rank, unsigned assertions);
    void unlock(int rank);
    void lock_all(unsigned assertions);
    void unlock_all();

    // `locally` waits only until the buffers are free again.
    [[gnu::always_inline]] void flush(int rank, bool locally) {
        const Target& to = target(rank);
        if (epoch() != Epoch::lock_all && to.hold.load(std::memory_order_relaxed) < Hold::unchecked)
            [[unlikely]]
            throw_not_locked(rank);
        if (!to.is_mapped) return finish({&rank, 1}, locally);
        complete_mapped();
    }
    void flush_all(bool locally);
    void sync() {
        std::atomic_thread_fence(std::memory_order_seq_cst);
        poll_now_and_then();
    }

private:
    // The access epoch. From used_fence on, it is open on every rank.
    enum class Epoch : std::uint8_t { none, unused_fence, start, locks, used_fence, lock_all };
    // What opens one rank. From `unchecked` on, it is a lock that has been granted.
    enum class Hold : std::uint8_t { none, started, claimed, unchecked, shared, exclusive };

    struct alignas(cache_line) Target : Part {
        std::atomic<Hold> hold{Hold::none};
        Control* control = nullptr;  // null on another node
        Slot* slot = nullptr;        // for a rank of this node whose part is not in the block
        std::uintptr_t address = 0;  // in the target; 0 stands for a page boundary
    };
    struct Member;

    Target& target(int rank) const {
        if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_)) [[unlikely]]
            throw_bad_rank(rank);
        return targets_[rank];
    }
    Epoch epoch() const { return epoch_.load(std::memory_order_relaxed); }
    void set_epoch(Epoch epoch) { epoch_.store(epoch, std::memory_order_relaxed); }
    bool is_on_one_node() const { return std::ssize(neighbors_) == size_; }
    bool is_open(const Target& to) const {
        return epoch() >= Epoch::used_fence || to.hold.load(std::memory_order_relaxed) != Hold::none;
    }

    [[gnu::always_inline]] std::byte* find_mapped(int rank, Count displacement, Count size) const {
        if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_) || size == 0) [[unlikely]]
            return nullptr;
        const Target& to = targets_[rank];
        Count offset = 0;
        const bool is_inside = !__builtin_mul_overflow(displacement, to.unit, &offset) && offset >= 0 &&
                               size <= to.size - offset;
        if (!is_inside || !to.is_mapped || !is_open(to)) [[unlikely]]
            return nullptr;
        return to.memory + offset;
    }
    void note_put() { has_unfenced_put_.store(true, std::memory_order_release); }
    // Only a put's stores need a fence to be complete: those of an accumulate come before the release of the
    // lock that the next one takes.
    void complete_mapped() {
        if (has_unfenced_put_.load(std::memory_order_acquire)) {
            has_unfenced_put_.store(false, std::memory_order_relaxed);
            std::atomic_thread_fence(std::memory_order_seq_cst);
        }
        std::atomic_thread_fence(std::memory_order_acq_rel);
        poll_now_and_then();
    }
    void poll_now_and_then() {
        const int left = calls_until_poll_.load(std::memory_order_relaxed);
        calls_until_poll_.store(left - 1, std::memory_order_relaxed);
        if (left <= 0) [[unlikely]]
            poll();
    }

    // creation.cpp
    Count lay_out(const std::vector<Member>& members, Count alignment, std::vector<Count>& offsets) const;
    void share_memory(device::Team& parent, const std::vector<Member>& members);
    void open_remote_ways(device::Team& parent, const std::vector<Member>& members);

    // window.cpp
    [[noreturn]] void throw_bad_rank(int rank) const;
    bool is_for_netmod(const ConstBuffer& origin, const Place& place) const;
    Native& native_way(int rank);
    void follow_up(int rank, device::RequestPtr* request);

    // epochs.cpp
    void admit(int rank);
    void require_no_access_epoch() const;
    void require_posted() const;
    void require_not_posted() const;
    [[noreturn]] static void throw_not_locked(int rank);
    PooledVector<int> ranks_of(const device::ProcessMap& group) const;
    void start_native_flushes(std::span<const int> ranks);
    void wait_for_operations(std::span<const int> ranks, bool locally);
    void wait_for_native_operations(int rank);
    bool ends_epochs_in_line(int rank) const;
    void end_epoch_in_line(int rank);
    void wait_for_end_of_epoch(int origin);
    void report_refusals(std::span<const int> ranks);
    void finish(std::span<const int> ranks, bool locally);
    void acquire_locks(std::span<const int> ranks, LockType type);
    void release_locks(std::span<const int> ranks, Hold hold);
    void barrier();
    void poll();

    std::unique_ptr<Target[]> targets_;
    int size_;
    std::atomic<Epoch> epoch_{Epoch::none};
    bool uses_native_atomics_ = false;
    std::atomic<bool> has_unfenced_put_{false};
    std::atomic<int> calls_until_poll_{0};

    Flavor flavor_;
    Ref<device::Team> team_;
    std::vector<int> all_ranks_;
    std::vector<device::ProcessId> neighbors_;  // the members that share memory with this one, and itself
    SharedBlock block_;                         // their controls, and any memory that they allocated
    std::unique_ptr<Exposure> exposure_;
    Ref<Messenger> messenger_;  // null if every rank maps every part
    std::unique_ptr<Native> native_;

    SpinLock epoch_lock_;  // for changes of the epoch by threads that lock different ranks
    int locks_ = 0;
    std::uint64_t expected_arrivals_ = 0;
    device::AnswerForecast barrier_forecast_;
    Hold hold_on_all_ = Hold::none;
    PooledVector<int> started_, origins_in_line_;
    std::optional<PooledVector<device::RequestPtr>> completions_;  // during an exposure epoch
};

}  // namespace methane::rma
