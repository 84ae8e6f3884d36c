#include "mpi/requests/partitioned.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <typeinfo>
#include <vector>

#include "base/biased_lock.hpp"
#include "datatype/pack.hpp"
#include "device/activity.hpp"
#include "device/device.hpp"
#include "device/explanation.hpp"
#include "device/network_access.hpp"
#include "device/progress.hpp"
#include "mpi/requests/buffered_sends.hpp"

namespace methane::partitioned {
namespace {

struct Greeting {
    int tag;
    int partitions;
    Count partition_bytes;
};

device::Address in_lane(int rank, int tag) { return {rank, tag, device::Lane::partitioned}; }

[[noreturn, gnu::noinline]] void refuse_partition(Count partition, std::size_t partitions) {
    throw Error(ErrorClass::arg, "there is no partition {}; the request has {}, numbered from 0", partition,
                partitions);
}

void require_partition(Count partition, std::size_t partitions) {
    if (partition < 0 || partition >= static_cast<Count>(partitions)) refuse_partition(partition, partitions);
}

// On a network, as much as travels without a handshake.
Count bytes_worth_a_message(const device::Team& team, int dest) {
    const bool is_remote =
        dest != proc_null && !device::shares_memory_with(team.peers(device::Lane::partitioned)[dest]);
    return std::max(64 * kibibyte, is_remote ? static_cast<Count>(device::network_limits(team).eager) : 0);
}

// A negative tag, which no greeting has, and which no other send request of this process has meanwhile.
class OwnTag {
public:
    OwnTag() {
        constexpr int lowest = -(1 << 30);  // clear of the wildcard
        Tags& tags = all();
        const Guard guard(tags.lock);
        do {
            value = tags.latest = tags.latest == lowest ? -1 : tags.latest - 1;
        } while (!tags.taken.insert(value).second);
    }
    OwnTag(const OwnTag&) = delete;
    ~OwnTag() {
        const Guard guard(all().lock);
        all().taken.erase(value);
    }

    int value = 0;

private:
    struct Tags {
        SpinLock lock;
        int latest = 0;
        std::set<int> taken;
    };
    static Tags& all() {
        static auto* const tags = new Tags;
        return *tags;
    }
};

// What both sides have in common. The peer counts on every round that has begun to run to its end.
class Partitioned : public UserRequest::Behavior {
    bool is_persistent() const final { return true; }
    void cancel() final { throw Error(ErrorClass::request, "a partitioned request cannot be cancelled"); }
    bool let_go() final {
        if (done()) return true;
        throw Error(ErrorClass::request,
                    "the partitioned request is still active; complete it before freeing it");
    }
};

// The sender's work. As an activity, it only sends the partitions that have waited.
class Dispatch final : public device::Activity {
public:
    Dispatch(Comm& comm, const ConstBuffer& data, int partitions, int dest, int tag)
        : team_(&comm.team()),
          data_(data),
          type_(data.type),
          elements_each_(data.count / std::max(partitions, 1)),
          bytes_each_(elements_each_ * type_->size()),
          worth_a_message_(bytes_worth_a_message(comm.team(), dest)),
          dest_(dest),
          is_ready_(partitions) {
        const Greeting greeting{tag_.value, partitions, bytes_each_};
        if (dest != proc_null)
            buffered::send_copy(comm, bytes_at(&greeting, sizeof greeting), in_lane(dest, tag));
    }

    void start() {
        const BiasedGuard guard(lock_);
        std::fill(is_ready_.begin(), is_ready_.end(), false);
        unready_.store(static_cast<int>(is_ready_.size()), std::memory_order_relaxed);
        is_opened_ = false;
    }

    // Once the lock is released after the last partition, another thread may complete the request and free
    // it.
    void mark_ready(std::span<const Run> runs) {
        device::Vci& vci = team_->vci();
        Ref<device::Activity> to_launch;
        bool is_last = false, is_under_way = false;
        {
            const BiasedGuard guard(lock_);
            const int marked = mark(runs), unready = unready_.load(std::memory_order_relaxed) - marked;
            unready_.store(unready, std::memory_order_relaxed);
            is_last = unready == 0;
            waiting_bytes_ += marked * bytes_each_;
            for (const Run& run : runs) add_waiting(run);
            if (is_last || waiting_bytes_ >= worth_a_message_) {
                send_waiting();
                is_under_way = !all_have_left();
            } else if (!std::exchange(is_launched_, true)) {
                to_launch = this;
            }
        }
        if (to_launch) device::launch(to_launch);
        // The network would hold back the tail of a burst until the next call.
        if (is_under_way) device::poll(&vci);
        if (is_last) device::wake_sleepers();
    }

    bool is_done() {
        if (unready_.load(std::memory_order_relaxed) != 0) return false;
        const BiasedGuard guard(lock_);
        return all_have_left();
    }

    void explain(device::Explanation& explanation) const {
        if (dest_ != proc_null)
            explanation.rank_of(*team_, dest_, "for its partitions to be marked ready and received by", "");
    }

private:
    struct Parcel {
        Run run;
        device::RequestPtr notice, data;
    };

    State advance() noexcept override {
        // The first step is taken at the launch, when nothing has waited yet.
        if (!std::exchange(has_waited_, true)) return State::working;
        const BiasedGuard guard(lock_);
        device::failing_job_on_error([this] { send_waiting(); });
        has_waited_ = is_launched_ = false;
        return State::finished;
    }

    // Marks all of them and returns their number or, if it throws, marks none.
    int mark(std::span<const Run> runs) {
        for (const Run& run : runs) {
            require_partition(run.first, is_ready_.size());
            require_partition(Count{run.first} + run.count - 1, is_ready_.size());
        }
        int marked = 0;
        for (const Run& run : runs) {
            for (int partition = run.first; partition < run.first + run.count; ++partition, ++marked)
                if (std::exchange(is_ready_[partition], true)) refuse_repeat(partition, runs, marked);
        }
        return marked;
    }

    // Inline, since a single run stays in registers only while no other function sees its address.
    [[noreturn]] void refuse_repeat(int partition, std::span<const Run> runs, int marked) {
        for (const Run& run : runs) {
            std::fill_n(is_ready_.begin() + run.first, std::min(run.count, marked), false);
            marked -= std::min(run.count, marked);
        }
        throw_repeat(partition);
    }

    [[noreturn, gnu::noinline]] static void throw_repeat(int partition) {
        throw Error(ErrorClass::arg, "partition {} is marked ready twice in one round", partition);
    }

    void add_waiting(Run run) {
        if (!waiting_.empty() && waiting_.back().first + waiting_.back().count == run.first) {
            waiting_.back().count += run.count;
        } else {
            waiting_.push_back({run.first, run.count});
        }
    }

    [[gnu::noinline]] void send_waiting() {
        if (dest_ != proc_null && !waiting_.empty()) {
            const bool is_whole = waiting_bytes_ > 0 && waiting_bytes_ == data_.bytes();
            if (!std::exchange(is_opened_, true)) opening_ = send(is_whole ? data_ : ConstBuffer{});
            if (!is_whole) send_parcels();
        }
        waiting_.clear();
        waiting_bytes_ = 0;
    }

    void send_parcels() {
        std::sort(waiting_.begin(), waiting_.end(),
                  [](const Run& left, const Run& right) { return left.first < right.first; });
        for (auto next = waiting_.begin(); next != waiting_.end();) {
            Parcel& parcel = parcels_.emplace_back(Parcel{*next++, nullptr, nullptr});
            Run& run = parcel.run;
            for (; next != waiting_.end() && next->first == run.first + run.count; ++next)
                run.count += next->count;
            parcel.notice = send(bytes_at(&run, sizeof run));
            parcel.data = send(data_.slice(run.first * elements_each_, run.count * elements_each_));
        }
    }

    device::RequestPtr send(const ConstBuffer& data) const {
        return device::start_send(*team_, data, in_lane(dest_, tag_.value));
    }

    bool all_have_left() {
        const auto has_left = [](const device::RequestPtr& request) { return !request || request->done(); };
        while (!parcels_.empty() && has_left(parcels_.front().notice) && has_left(parcels_.front().data))
            parcels_.pop_front();
        return parcels_.empty() && has_left(opening_);
    }

    const Ref<device::Team> team_;
    const ConstBuffer data_;
    const Ref<const Datatype> type_;
    const Count elements_each_, bytes_each_, worth_a_message_;
    const int dest_;
    const OwnTag tag_;
    bool has_waited_ = false;

    BiasedLock lock_;  // for changes to the members below, and so that each notice is next to its data
    std::atomic<int> unready_{0};
    std::vector<std::uint8_t> is_ready_;
    std::vector<Run> waiting_;
    Count waiting_bytes_ = 0;
    bool is_launched_ = false, is_opened_ = false;
    device::RequestPtr opening_;
    std::deque<Parcel> parcels_;
};

class Sender final : public Partitioned {
public:
    explicit Sender(Ref<Dispatch> its_dispatch) : dispatch(std::move(its_dispatch)) {}

    const Ref<Dispatch> dispatch;

private:
    void start(device::RequestPtr&) override { dispatch->start(); }
    bool done() override { return dispatch->is_done(); }
    void explain(device::Explanation& explanation) override { dispatch->explain(explanation); }
};

// The receiver's work, which is launched anew for each round.
class Reception final : public device::Activity {
public:
    Reception(device::Team& team, const Buffer& buffer, int partitions, int source, int tag)
        : team_(&team),
          buffer_(buffer),
          type_(buffer.type),
          partition_bytes_(buffer.bytes() / std::max(partitions, 1)),
          source_(source),
          tag_(tag),
          missing_bytes_(partitions) {
        if (source != proc_null) greeting_receive_ = receive(bytes_at(&greeting_, sizeof greeting_), tag);
    }

    void start() {
        if (source_ == proc_null) return;
        for (std::atomic<Count>& missing : missing_bytes_)
            missing.store(partition_bytes_, std::memory_order_relaxed);
        announced_ = 0;
        opening_receive_.reset();
        is_done_.store(false, std::memory_order_relaxed);
        device::launch(this);
    }

    // A request that was never started must still take its greeting, or a later one would get it.
    void abandon() {
        if (!greeting_receive_ || greeting_receive_->done()) return;
        is_abandoned_ = true;
        device::launch(this);
    }

    bool is_done() const { return is_done_; }
    void explain(device::Explanation& explanation) const {
        explanation.rank_of(*team_, source_, "for the partitions of", "");
    }

    bool has_arrived(int partition) const {
        require_partition(partition, missing_bytes_.size());
        // An empty partition lacks no bytes, but has not arrived before the sender has marked it ready.
        return is_done_ || (partition_bytes_ > 0 && missing_bytes_[partition] == 0);
    }

    void report(device::Status& status) const {
        status = status_from_nobody;
        if (source_ == proc_null) return;
        const Count sent = greeting_.partitions * greeting_.partition_bytes;
        status = {.source = source_, .tag = tag_, .bytes = std::min(sent, buffer_.bytes())};
        if (sent > buffer_.bytes())
            throw Error(ErrorClass::truncate,
                        "the partitions from rank {} with tag {} have {} bytes, but the buffer holds {}",
                        source_, tag_, sent, buffer_.bytes());
    }

private:
    // The data of one run, as a range of the buffer's packed form.
    struct Piece {
        Count offset, size;
        std::unique_ptr<std::byte[]> staging;
        device::RequestPtr receive;
    };

    // Waiting for a greeting that may never come is no reason to keep the helper thread on duty.
    bool runs_user_code() const override { return is_abandoned_; }

    State advance() noexcept override {
        if (!greeting_receive_->done()) return State::blocked;
        if (is_abandoned_) return State::finished;
        device::failing_job_on_error([this] {
            if (is_in_parcels()) follow_notices();
        });
        for (; !pieces_.empty() && pieces_.front().receive->done(); pieces_.pop_front())
            deliver(pieces_.front());
        if (announced_ < greeting_.partitions || !pieces_.empty()) return State::blocked;
        is_done_.store(true, std::memory_order_release);
        return State::finished;
    }

    device::RequestPtr receive(const Buffer& buffer, int tag) {
        return device::start_receive(*team_, buffer, in_lane(source_, tag), this);
    }

    // Returns false as well while the round's first message has not come.
    bool is_in_parcels() {
        if (greeting_.partitions == 0) return false;
        if (!opening_receive_) opening_receive_ = receive(buffer_, greeting_.tag);
        if (!opening_receive_->done()) return false;
        if (opening_receive_->status().bytes == 0 && !opening_receive_->error()) return true;
        announced_ = greeting_.partitions;
        return false;
    }

    void follow_notices() {
        device::require_well_formed(greeting_.partitions >= 0 && greeting_.partition_bytes >= 0 &&
                                    greeting_.partition_bytes <=
                                        INT64_MAX / std::max(greeting_.partitions, 1));
        while (announced_ < greeting_.partitions) {
            if (!notice_receive_)
                notice_receive_ = receive(bytes_at(&notice_, sizeof notice_), greeting_.tag);
            if (!notice_receive_->done()) return;
            notice_receive_.reset();
            device::require_well_formed(notice_.first >= 0 && notice_.count >= 0 &&
                                        notice_.count <=
                                            greeting_.partitions - std::max(notice_.first, announced_));
            announced_ += notice_.count;
            const Count offset = place_of(notice_.first),
                        size = place_of(notice_.first + notice_.count) - offset;
            Piece& piece = pieces_.emplace_back(Piece{offset, size, nullptr, nullptr});
            piece.receive = receive(room_for(piece), greeting_.tag);
        }
    }

    // Where one of the sender's partitions starts. What lies past the end of the buffer is dropped.
    Count place_of(int partition) const {
        return std::clamp<Count>(partition * greeting_.partition_bytes, 0, buffer_.bytes());
    }

    // The sender's partitions may end in the middle of an element of this side's datatype.
    Buffer room_for(Piece& piece) const {
        if (piece.size == 0) return {};
        if (buffer_.is_contiguous()) return bytes_at(buffer_.data() + piece.offset, piece.size);
        const Count element = type_->size();
        if (piece.offset % element == 0 && piece.size % element == 0)
            return buffer_.slice(piece.offset / element, piece.size / element);
        piece.staging = std::make_unique_for_overwrite<std::byte[]>(piece.size);
        return bytes_at(piece.staging.get(), piece.size);
    }

    void deliver(const Piece& piece) {
        if (piece.staging) unpack(buffer_, piece.offset, std::span(piece.staging.get(), piece.size));
        for (Count offset = piece.offset, end = offset + piece.size; offset < end;) {
            const Count partition = offset / partition_bytes_;
            const Count share = std::min(end, (partition + 1) * partition_bytes_) - offset;
            add_shared(missing_bytes_[partition], -share);
            offset += share;
        }
    }

    const Ref<device::Team> team_;
    const Buffer buffer_;
    const Ref<const Datatype> type_;
    const Count partition_bytes_;
    const int source_, tag_;
    std::vector<std::atomic<Count>> missing_bytes_;  // by partition
    std::atomic<bool> is_done_{true};
    std::atomic<bool> is_abandoned_{false};

    Greeting greeting_{};
    Run notice_{};
    device::RequestPtr greeting_receive_, opening_receive_, notice_receive_;
    int announced_ = 0;  // of the sender's partitions, in this round
    std::deque<Piece> pieces_;
};

class Receiver final : public Partitioned {
public:
    explicit Receiver(Ref<Reception> its_reception) : reception(std::move(its_reception)) {}

    const Ref<Reception> reception;

private:
    void start(device::RequestPtr&) override { reception->start(); }
    bool done() override { return reception->is_done(); }
    void report(device::Status& status) override { reception->report(status); }
    void explain(device::Explanation& explanation) override { reception->explain(explanation); }
    void dispose() override { reception->abandon(); }
};

template <typename Side>
Side& side_of(const UserRequest& request, const char* maker) {
    UserRequest::Behavior* const side = request.behavior();
    // A dynamic_cast would take longer than all the rest of MPI_Pready.
    if (!side || typeid(*side) != typeid(Side))
        throw Error(ErrorClass::request, "the request is not one that {} made", maker);
    return static_cast<Side&>(*side);
}

}  // namespace

UserRequest make_send(Comm& comm, const ConstBuffer& data, int partitions, int dest, int tag) {
    return {nullptr, &comm, std::make_unique<Sender>(make_ref<Dispatch>(comm, data, partitions, dest, tag))};
}

UserRequest make_receive(Comm& comm, const Buffer& buffer, int partitions, int source, int tag) {
    return {nullptr, &comm,
            std::make_unique<Receiver>(make_ref<Reception>(comm.team(), buffer, partitions, source, tag))};
}

void mark_ready(const UserRequest& request, std::span<const Run> runs) {
    auto& sender = side_of<Sender>(request, "MPI_Psend_init");
    if (!request.is_active())
        throw Error(ErrorClass::request, "the request is not active; call MPI_Start first");
    sender.dispatch->mark_ready(runs);
}

// The loops over runs and partitions fold away here.
[[gnu::flatten]] void mark_ready(const UserRequest& request, int partition) {
    const Run run{partition, 1};
    mark_ready(request, {&run, 1});
}

bool has_arrived(const UserRequest& request, int partition) {
    return side_of<Receiver>(request, "MPI_Precv_init").reception->has_arrived(partition);
}

}  // namespace methane::partitioned
