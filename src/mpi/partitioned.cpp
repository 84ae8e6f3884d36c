#include "mpi/partitioned.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <vector>

#include "datatype/pack.hpp"
#include "device/activity.hpp"
#include "device/device.hpp"
#include "device/explanation.hpp"
#include "device/progress.hpp"
#include "mpi/buffered_sends.hpp"

namespace methane::partitioned {
namespace {

struct Greeting {
    int tag;
    int partitions;
    Count partition_bytes;
};

device::Address in_lane(int rank, int tag) { return {rank, tag, device::Lane::partitioned}; }

void require_partition(Count partition, std::size_t partitions) {
    if (partition < 0 || partition >= static_cast<Count>(partitions))
        throw Error(ErrorClass::arg, "there is no partition {}; the request has {}, numbered from 0",
                    partition, partitions);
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

class Sender final : public Partitioned {
public:
    Sender(Comm& comm, const ConstBuffer& data, int partitions, int dest, int tag)
        : team_(comm.team()),
          data_(data),
          type_(data.type),
          elements_each_(data.count / std::max(partitions, 1)),
          dest_(dest),
          is_ready_(partitions) {
        const Greeting greeting{tag_.value, partitions, elements_each_ * type_->size()};
        if (dest != proc_null)
            buffered::send_copy(comm, bytes_at(&greeting, sizeof greeting), in_lane(dest, tag));
    }

    void send(std::span<const Run> runs) {
        bool is_under_way = false;
        int partitions = 0;
        {
            const Guard guard(lock_);
            mark(runs);
            for (const Run& run : runs) {
                if (dest_ != proc_null) post(run);
                partitions += run.count;
            }
            is_under_way = !all_have_left();
        }
        // The network would hold back the tail of a burst until the next call.
        if (is_under_way) device::poll(&team_.vci());
        // The last touch: once none is left, another thread may complete the request and free it.
        if (add_shared(unready_, -partitions) == 0) device::wake_sleepers();
    }

private:
    struct Parcel {
        Run run;
        device::RequestPtr notice, data;
    };

    void start(device::RequestPtr&) override {
        is_ready_.assign(is_ready_.size(), false);
        unready_ = static_cast<int>(is_ready_.size());
    }

    bool done() override {
        if (unready_ != 0) return false;
        const Guard guard(lock_);
        return all_have_left();
    }

    void explain(device::Explanation& explanation) override {
        if (dest_ != proc_null)
            explanation.rank_of(team_, dest_, "for its partitions to be marked ready and received by", "");
    }

    // Marks all of them or, if it throws, none.
    void mark(std::span<const Run> runs) {
        for (const Run& run : runs) {
            require_partition(run.first, is_ready_.size());
            require_partition(Count{run.first} + run.count - 1, is_ready_.size());
        }
        const auto set = [&](const Run& run, bool is_ready) {
            std::fill_n(is_ready_.begin() + run.first, run.count, is_ready);
        };
        for (std::size_t index = 0; index < runs.size(); ++index) {
            const auto first = is_ready_.begin() + runs[index].first, end = first + runs[index].count;
            if (const auto repeated = std::find(first, end, true); repeated != end) {
                for (const Run& marked : runs.first(index)) set(marked, false);
                throw Error(ErrorClass::arg, "partition {} is marked ready twice in one round",
                            repeated - is_ready_.begin());
            }
            set(runs[index], true);
        }
    }

    void post(Run run) {
        Parcel& parcel = parcels_.emplace_back(Parcel{run, nullptr, nullptr});
        const device::Address to = in_lane(dest_, tag_.value);
        parcel.notice = device::start_send(team_, bytes_at(&parcel.run, sizeof run), to);
        parcel.data = device::start_send(
            team_, data_.slice(run.first * elements_each_, run.count * elements_each_), to);
    }

    bool all_have_left() {
        const auto has_left = [](const device::RequestPtr& send) { return !send || send->done(); };
        while (!parcels_.empty() && has_left(parcels_.front().notice) && has_left(parcels_.front().data))
            parcels_.pop_front();
        return parcels_.empty();
    }

    device::Team& team_;
    const ConstBuffer data_;
    const Ref<const Datatype> type_;
    const Count elements_each_;
    const int dest_;
    const OwnTag tag_;
    std::atomic<int> unready_{0};

    SpinLock lock_;  // for the members below, and so that each notice is next to its data
    std::vector<bool> is_ready_;
    std::deque<Parcel> parcels_;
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
        is_done_ = false;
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
        device::failing_job_on_error([this] { follow_notices(); });
        for (; !pieces_.empty() && pieces_.front().receive->done(); pieces_.pop_front())
            deliver(pieces_.front());
        if (announced_ < greeting_.partitions || !pieces_.empty()) return State::blocked;
        is_done_ = true;
        return State::finished;
    }

    device::RequestPtr receive(const Buffer& buffer, int tag) {
        return device::start_receive(*team_, buffer, in_lane(source_, tag), this);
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
    device::RequestPtr greeting_receive_, notice_receive_;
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
    auto* side = dynamic_cast<Side*>(request.behavior());
    if (!side) throw Error(ErrorClass::request, "the request is not one that {} made", maker);
    return *side;
}

}  // namespace

UserRequest make_send(Comm& comm, const ConstBuffer& data, int partitions, int dest, int tag) {
    return {nullptr, &comm, std::make_unique<Sender>(comm, data, partitions, dest, tag)};
}

UserRequest make_receive(Comm& comm, const Buffer& buffer, int partitions, int source, int tag) {
    return {nullptr, &comm,
            std::make_unique<Receiver>(make_ref<Reception>(comm.team(), buffer, partitions, source, tag))};
}

void mark_ready(const UserRequest& request, std::span<const Run> runs) {
    auto& sender = side_of<Sender>(request, "MPI_Psend_init");
    if (!request.is_active())
        throw Error(ErrorClass::request, "the request is not active; call MPI_Start first");
    sender.send(runs);
}

bool has_arrived(const UserRequest& request, int partition) {
    return side_of<Receiver>(request, "MPI_Precv_init").reception->has_arrived(partition);
}

}  // namespace methane::partitioned
