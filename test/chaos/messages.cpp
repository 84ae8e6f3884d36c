// Point-to-point steps. The model is MPI's matching rule: in the order in which they were posted, each
// receive takes its source's oldest message that is left and fits its pattern.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include "stage.hpp"

namespace methane::chaos {
namespace {

constexpr int tags = 3, longest_bits = 18;

struct Message {
    int from, to, tag, length;
    std::uint64_t name;

    std::vector<Value> values() const {
        std::vector<Value> all(length);
        for (int index = 0; index < length; ++index) all[index] = value_of(name, from, to, index);
        return all;
    }
};

struct Pattern {
    int source, tag;

    int wildcards() const { return (source == MPI_ANY_SOURCE) + (tag == MPI_ANY_TAG); }
    bool takes(const Message& message) const {
        return (source == MPI_ANY_SOURCE || source == message.from) &&
               (tag == MPI_ANY_TAG || tag == message.tag);
    }
};

// One side never blocks until it has posted everything, so no order of arrival can deadlock.
enum class Order { sends_first, receives_first, receives_ready };

class Exchange {
public:
    explicit Exchange(Stage& stage)
        : stage_(stage), order_(Order(stage.dice.below(3))), has_wildcards_(stage.dice.one_in(2)) {
        const bool is_flood = stage.dice.one_in(8);
        const int count = stage.dice.below(is_flood ? 400 : 4 * stage.size);
        Dice& dice = stage.dice;
        for (int index = 0; index < count; ++index) {
            const Message message{dice.below(stage.size), dice.below(stage.size), dice.below(tags),
                                  dice.length(is_flood ? 9 : longest_bits), dice.next()};
            if (message.from == stage.rank) outgoing_.push_back(message);
            if (message.to == stage.rank) incoming_.push_back(message);
        }
        choose_patterns();
    }

    void run() {
        if (order_ == Order::sends_first) send_all();
        receive_all();
        if (order_ == Order::receives_ready) MPI_Barrier(stage_.comm);
        if (order_ != Order::sends_first) send_all();
        const std::vector<MPI_Status> statuses = stage_.complete(requests_);
        for (const auto& [request, receive] : receive_of_request_) statuses_[receive] = statuses[request];
        for (MPI_Request& request : requests_)
            if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
        check();
        // A wildcard must not take a later step's message.
        if (has_wildcards_) MPI_Barrier(stage_.comm);
    }

private:
    // Narrow patterns go first and only one kind has a single wildcard, so none can starve another.
    void choose_patterns() {
        Dice& dice = stage_.own_dice;
        const bool any_source_first = dice.one_in(2);
        for (const Message& message : incoming_) {
            const int wildcards = has_wildcards_ ? dice.below(3) : 0;
            const bool any_source = wildcards == 2 || (wildcards == 1 && any_source_first);
            const bool any_tag = wildcards == 2 || (wildcards == 1 && !any_source_first);
            patterns_.insert(
                patterns_.begin() + dice.below(static_cast<int>(patterns_.size()) + 1),
                {any_source ? MPI_ANY_SOURCE : message.from, any_tag ? MPI_ANY_TAG : message.tag});
        }
        std::stable_sort(patterns_.begin(), patterns_.end(),
                         [](const Pattern& a, const Pattern& b) { return a.wildcards() < b.wildcards(); });
    }

    void send_all() {
        constexpr decltype(&MPI_Send) blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
        constexpr decltype(&MPI_Isend) nonblocking[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
        constexpr decltype(&MPI_Isend) persistent[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init,
                                                       MPI_Rsend_init};
        Dice& dice = stage_.own_dice;
        for (const Message& message : outgoing_) {
            Data& data = sent_.emplace_back(message.length, Layout(dice.one_in(2) ? 0 : dice.below(4)));
            const std::vector<Value> values = message.values();
            for (int index = 0; index < message.length; ++index) data[index] = values[index];
            const int mode = dice.one_in(2) ? 0 : dice.below(order_ == Order::receives_ready ? 4 : 3);
            stage_.dawdle();
            if (order_ != Order::sends_first && dice.one_in(2)) {
                blocking[mode](data.address(), data.count(), data.type(), message.to, message.tag,
                               stage_.comm);
                continue;
            }
            const bool is_persistent = dice.one_in(4);
            MPI_Request& request = requests_.emplace_back();
            (is_persistent ? persistent : nonblocking)[mode](data.address(), data.count(), data.type(),
                                                             message.to, message.tag, stage_.comm, &request);
            if (is_persistent) MPI_Start(&request);
        }
    }

    void receive_all() {
        Dice& dice = stage_.own_dice;
        for (const Pattern& pattern : patterns_) {
            int room = 0;
            for (const Message& message : incoming_)
                if (pattern.takes(message)) room = std::max(room, message.length);
            Data& data =
                received_.emplace_back(room + dice.below(2), Layout(dice.one_in(2) ? 0 : dice.below(4)));
            stage_.dawdle();
            receive(pattern, data, statuses_.emplace_back());
        }
    }

    void receive(const Pattern& pattern, Data& data, MPI_Status& status) {
        const auto [source, tag] = pattern;
        const MPI_Comm comm = stage_.comm;
        const auto new_request = [&] {
            receive_of_request_.emplace_back(requests_.size(), statuses_.size() - 1);
            return &requests_.emplace_back();
        };
        MPI_Message matched = MPI_MESSAGE_NULL;
        int found = 0;
        switch (stage_.own_dice.below(order_ == Order::sends_first ? 7 : 2)) {
            case 0:
                MPI_Irecv(data.address(), data.count(), data.type(), source, tag, comm, new_request());
                return;
            case 1:
                MPI_Recv_init(data.address(), data.count(), data.type(), source, tag, comm, new_request());
                MPI_Start(&requests_.back());
                return;
            case 2:
                MPI_Mprobe(source, tag, comm, &matched, &status);
                MPI_Mrecv(data.address(), data.count(), data.type(), &matched, &status);
                return;
            case 3:
                while (MPI_Improbe(source, tag, comm, &found, &matched, &status), !found) stage_.dawdle();
                MPI_Imrecv(data.address(), data.count(), data.type(), &matched, new_request());
                return;
            case 4: MPI_Recv(data.address(), data.count(), data.type(), source, tag, comm, &status); return;
            case 5: MPI_Probe(source, tag, comm, &status); break;
            default:
                while (MPI_Iprobe(source, tag, comm, &found, &status), !found) stage_.dawdle();
        }
        const int probed = length_in(status);
        MPI_Recv(data.address(), data.count(), data.type(), status.MPI_SOURCE, status.MPI_TAG, comm, &status);
        expect_equal(length_in(status), probed, "the length of a probed message");
    }

    static int length_in(const MPI_Status& status) {
        int length = 0;
        MPI_Get_count(&status, MPI_UNSIGNED, &length);
        return length;
    }

    void check() {
        for (std::size_t index = 0; index < patterns_.size(); ++index) {
            const MPI_Status& status = statuses_[index];
            const std::string what =
                fmt::format("receive {} of {}, from {}", index, patterns_.size(), status.MPI_SOURCE);
            const auto message = std::find_if(incoming_.begin(), incoming_.end(), [&](const Message& left) {
                return left.from == status.MPI_SOURCE && patterns_[index].takes(left);
            });
            if (message == incoming_.end()) fail(what + ": no such message was left");
            expect_equal(status.MPI_TAG, message->tag, what + ": the tag");
            expect_equal(length_in(status), message->length, what + ": the length");
            received_[index].expect(message->values(), what);
            incoming_.erase(message);
        }
    }

    Stage& stage_;
    Order order_;
    bool has_wildcards_;
    std::vector<Message> outgoing_, incoming_;
    std::deque<Data> sent_;
    std::vector<MPI_Request> requests_;
    std::vector<std::pair<std::size_t, std::size_t>> receive_of_request_;
    // By receive, in the order of posting.
    std::vector<Pattern> patterns_;
    std::deque<Data> received_;
    std::vector<MPI_Status> statuses_;
};

}  // namespace

void exchange_messages(Stage& stage) { Exchange(stage).run(); }

// Several threads take whatever comes on one communicator. Each message must reach exactly one of them.
void share_receives_between_threads(Stage& stage) {
    const int count = stage.dice.below(30), length = stage.dice.length(15);
    const int right = (stage.rank + 1) % stage.size, left = (stage.rank + stage.size - 1) % stage.size;
    const std::uint64_t name = stage.dice.next();
    std::vector<std::atomic<int>> arrivals(count);
    std::atomic<int> unclaimed = count;
    const auto take_messages = [&] {
        while (unclaimed-- > 0) {
            Data data(length, Layout::dense);
            MPI_Message matched = MPI_MESSAGE_NULL;
            MPI_Status status;
            MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, stage.comm, &matched, &status);
            MPI_Mrecv(data.address(), data.count(), data.type(), &matched, &status);
            const int tag = status.MPI_TAG;
            data.expect(Message{left, stage.rank, tag, length, name + tag}.values(), "a thread's message");
            ++arrivals.at(tag);
        }
    };
    {
        const std::jthread first(take_messages), second(take_messages);
        for (int tag = 0; tag < count; ++tag) {
            const std::vector<Value> values = Message{stage.rank, right, tag, length, name + tag}.values();
            MPI_Send(values.data(), length, MPI_UNSIGNED, right, tag, stage.comm);
        }
    }
    for (const std::atomic<int>& times : arrivals) expect_equal(times, 1, "how often a message arrived");
    MPI_Barrier(stage.comm);
}

}  // namespace methane::chaos
