#include "rma/messenger.hpp"

#include "datatype/signature.hpp"
#include "device/device.hpp"
#include "device/network_access.hpp"
#include "device/progress.hpp"

namespace methane::rma {
namespace {

// From here on, saving two copies is worth a second message.
constexpr Count shortest_long = 16 * kibibyte;
// Bounds what a rank holds for a target that is slow to answer.
constexpr std::uint64_t most_unanswered = 4 * mebibyte, room_of_a_request = kibibyte;
// For an answer in the slot: some microseconds.
constexpr int looks_before_ping = 256;

[[noreturn]] void throw_refusal(int rank) {
    throw Error(ErrorClass::rma_range,
                "an operation named memory that rank {} has not attached to the window", rank);
}

}  // namespace

Messenger::Messenger(device::Team& team, const Exposure& exposure, Control& control,
                     std::span<const device::ProcessId> neighbors, std::vector<Slot*> slots,
                     bool targets_check)
    : mailbox_(team, *this),
      express_(team.rank(), std::move(slots)),
      server_(mailbox_, express_, exposure, control, neighbors),
      links_(team.size()),
      targets_check_(targets_check),
      is_crowded_(device::is_crowded(team)) {}

// Sending

void Messenger::wait_for_mark(const Link& link, std::uint64_t mark) {
    device::wait_until(&mailbox_.team().vci(), [&] { return link.answered >= mark; });
}

void Messenger::wait_for_room(int rank) {
    const Link& link = links_[rank];
    const std::uint64_t answered = link.answered, sent = link.sent;
    if (sent - answered > most_unanswered) wait_for_mark(link, sent - most_unanswered / 2);
}

void Messenger::send_request(int rank, Header header, std::size_t body_size, const Buffer* buffer,
                             Count first, bool is_express) {
    Link& link = links_[rank];
    const std::uint64_t mark = link.sent.load(std::memory_order_relaxed) + room_of_a_request + body_size +
                               (buffer ? std::min(header.size, most_data) : 0);
    header.mark = static_cast<std::uint32_t>(mark);
    if (is_express) {
        express_.send(rank, header, body_size);
        last_express_mark_ = mark;
    } else {
        mailbox_.send(rank, header, body_size);
    }
    link.sent.store(mark, std::memory_order_release);
    if (!buffer) return;
    if (!link.awaited) link.awaited = std::make_unique<std::deque<Awaited>>();
    link.awaited->push_back({mark, *buffer, first, buffer->type});
    link.borrowing.store(mark, std::memory_order_release);
}

std::byte* Messenger::draft_express(int rank, std::size_t size) {
    collect_express();
    const Link& link = links_[rank];
    return link.answered == link.sent ? express_.draft(rank, size) : nullptr;
}

// Waits briefly for the answer in the slot, then asks for one by message. Returns that request's mark, or 0.
std::uint64_t Messenger::hurry_express(int rank) {
    device::Waiter waiter(&mailbox_.team().vci());
    for (int looks = 0;; ++looks, waiter.start_over()) {
        if (looks > 0) waiter.step();
        const Guard guard(lock_);
        if (looks == 0 && !is_crowded_) express_.spin_for_answer();
        collect_express();
        if (!express_.awaits(rank)) return 0;
        if (looks < looks_before_ping) continue;
        send_request(rank, {Kind::ping});
        return links_[rank].sent;
    }
}

// Returns how many bytes it took, which is less than `size` if their description was too long.
Count Messenger::send_part(const Place& place, const Series& series, Count first, Count size) {
    const Guard guard(lock_);
    Header header = series.header;
    std::span<const std::byte> description;
    if (place.is_contiguous()) {
        header.where = place.start() + first;
    } else {
        const Count element = predefined_type(header.element).size();
        for (describe(place, first, size, stretches_); stretches_.size() > most_stretches;
             describe(place, first, size, stretches_))
            size = size / element / 2 * element;
        header.is_scattered = true;
        header.where = std::ssize(stretches_);
        description = std::as_bytes(std::span(stretches_));
    }
    header.size = size;

    const auto length = static_cast<std::size_t>(size);
    const std::size_t body_size =
        description.size() + (series.data ? length : 0) + (series.expected ? length : 0);
    std::byte* slot = draft_express(place.rank, std::max(body_size, length));
    std::byte* data =
        std::copy(description.begin(), description.end(), slot ? slot : mailbox_.draft(body_size));
    if (series.data) pack(*series.data, first, {data, length});
    if (series.expected) std::memcpy(data + length, series.expected, length);
    send_request(place.rank, header, body_size, series.result, first, slot != nullptr);
    return size;
}

void Messenger::send_series(const Place& place, const Series& series) {
    Count step = series.end - series.first;
    if (step > most_data) step = most_data - most_data % predefined_type(series.header.element).size();
    for (Count first = series.first; first < series.end; first += step) {
        wait_for_room(place.rank);
        step = send_part(place, series, first, std::min(step, series.end - first));
    }
}

// An operation that is refused must write nothing, so one that may take several requests asks beforehand.
// An earlier operation's refusal is kept for the flush.
void Messenger::check_first(const Place& place, Count size, bool has_two_series) {
    const bool is_short = size <= (place.is_contiguous() ? shortest_long : Count{most_stretches});
    if (!targets_check_ || (is_short && !has_two_series)) return;
    std::atomic<bool>& has_refused = links_[place.rank].has_refused;
    wait_for(place.rank);
    const bool had_refused = has_refused.exchange(false);
    send_series(place, {{Kind::check}, 0, size});
    wait_for(place.rank);
    if (has_refused.exchange(had_refused)) throw_refusal(place.rank);
}

void Messenger::send_long(int rank, const Header& header, const ConstBuffer& data) {
    wait_for_room(rank);
    const Guard guard(lock_);
    const Buffer no_result;
    send_request(rank, header, 0, &no_result);
    mailbox_.send_long(rank, data);
}

bool Messenger::put(const ConstBuffer& data, const Place& place) {
    const Count size = data.bytes();
    const device::Team& team = mailbox_.team();
    // A long put also ends its frame, and holds its buffer until the target answers.
    const bool is_long =
        size >= shortest_long && (targets_check_ || device::shares_memory_with(team.members()[place.rank]) ||
                                  size >= static_cast<Count>(device::network_limits(team).shortest_put));
    if (!is_long || !place.is_contiguous()) {
        check_first(place, size);
        send_series(place, {{Kind::put}, 0, size, &data});
        return false;
    }
    send_long(place.rank, {.kind = Kind::long_put, .where = place.start(), .size = size}, data);
    return true;
}

bool Messenger::get(const Buffer& buffer, const Place& place) {
    const Count size = place.bytes();
    if (size < shortest_long || !place.is_contiguous()) {
        check_first(place, size);
        send_series(place, {{Kind::get}, 0, size, nullptr, &buffer});
        return true;
    }
    wait_for_room(place.rank);
    const Guard guard(lock_);
    send_request(place.rank, {.kind = Kind::long_get, .where = place.start(), .size = size}, 0, &buffer);
    links_[place.rank].last_long_get = links_[place.rank].sent.load();
    mailbox_.flush();
    return true;
}

bool Messenger::update(const Update& update, const Place& place) {
    const Datatype* sole_type = sole_type_of(*place.type);
    const TypeId element = sole_type ? sole_type->id() : TypeId::byte;
    const Buffer* result = update.fetches() ? &update.result : nullptr;
    const Count changed = update.operand.bytes(), size = result ? place.bytes() : changed;
    const Kind kind = update.expected ? Kind::compare_and_swap
                      : result        ? Kind::get_accumulate
                                      : Kind::accumulate;
    check_first(place, size, 0 < changed && changed < size);
    const bool is_array =
        place.is_contiguous() && update.operand.is_contiguous() && predefined_type(element).is_contiguous(2);
    if (kind == Kind::accumulate && size > most_data && is_array) {
        const Count step = longest_accumulate - longest_accumulate % predefined_type(element).size();
        for (Count first = 0; first < size; first += step) {
            const Count part = std::min(step, size - first);
            const Header header{.kind = Kind::long_accumulate,
                                .op = update.op->id(),
                                .element = element,
                                .where = place.start() + first,
                                .size = part};
            send_long(place.rank, header, bytes_at(update.operand.data() + first, part));
        }
        return true;
    }
    send_series(place,
                {{kind, update.op->id(), element}, 0, changed, &update.operand, result, update.expected});
    if (changed < size) send_series(place, {{kind, OpId::no_op, element}, changed, size, nullptr, result});
    return result != nullptr;
}

void Messenger::send_first_fetch(int rank) {
    const Guard guard(lock_);
    if (links_[rank].awaited->size() == 1) mailbox_.flush();
}

device::RequestPtr Messenger::watch(int rank) {
    const Guard guard(lock_);
    Link& link = links_[rank];
    if (link.answered >= link.borrowing) return nullptr;
    if (express_.awaits(rank)) {
        hurried_ = {rank, looks_before_ping};
        wake();
    }
    auto* operation = new Operation(mailbox_.team().vci());
    link.awaited->push_back({.mark = link.borrowing, .operation = operation});
    return device::RequestPtr(operation);
}

void Messenger::lock(int rank, LockType type) {
    const Guard guard(lock_);
    send_request(rank, {type == LockType::shared ? Kind::lock_shared : Kind::lock_exclusive});
    links_[rank].last_claim = links_[rank].sent.load();
}

void Messenger::wait_for_grant(int rank) { wait_for_mark(links_[rank], links_[rank].last_claim); }

// The target answers a long get before it has read its memory, which must not change until it has.
void Messenger::wait_for_long_gets(int rank) { wait_for_mark(links_[rank], links_[rank].last_long_get); }

void Messenger::unlock(int rank, LockType type) {
    wait_for_long_gets(rank);
    const Guard guard(lock_);
    send_request(rank, {type == LockType::shared ? Kind::unlock_shared : Kind::unlock_exclusive});
}

void Messenger::end_epoch(int rank) {
    wait_for_long_gets(rank);
    const Guard guard(lock_);
    Link& link = links_[rank];
    const bool awaits_data = link.answered < link.borrowing;
    send_request(rank, {awaits_data ? Kind::end_of_epoch_with_gets : Kind::end_of_epoch});
    link.last_epoch = link.sent.load();
    mailbox_.flush();
}

void Messenger::hear_end_of_epoch(const Message& message) {
    Link& link = links_[message.source];
    if (message.header.kind == Kind::end_of_epoch_with_gets) link.may_be_fetching = true;
    --link.ends_awaited;
}

// The other rank's gets may land in its window. The answer to a ping shows that they have.
void Messenger::wait_for_ended_epochs(int rank) {
    Link& link = links_[rank];
    if (link.may_be_fetching) {
        const Guard guard(lock_);
        send_request(rank, {Kind::ping});
        link.last_epoch = link.sent.load();
        link.may_be_fetching = false;
    }
    wait_for_mark(link, link.last_epoch);
}

void Messenger::wait_for(int rank, bool locally) {
    const Link& link = links_[rank];
    std::uint64_t mark = locally ? link.borrowing : link.sent;
    if (link.answered >= mark) return;
    // Another thread's claim on the lock may stay unanswered for any time, and no operation follows it.
    if (const Guard guard(lock_); mark == link.last_claim) return;
    if (express_.awaits(rank)) mark = std::max(mark, hurry_express(rank));
    wait_for_mark(link, mark);
}

bool Messenger::has_only_put_in_slot(int rank) {
    const Guard guard(lock_);
    const Link& link = links_[rank];
    return express_.awaits(rank) && link.answered >= link.borrowing && last_express_mark_ == link.sent;
}

void Messenger::serve_slot_of(int origin) {
    const Guard guard(lock_);
    if (serve_express(origin)) wake();  // to go on watching
}

void Messenger::report_refusal(int rank) {
    std::atomic<bool>& has_refused = links_[rank].has_refused;
    if (has_refused && has_refused.exchange(false)) throw_refusal(rank);
}

void Messenger::stop() {
    is_stopping_ = true;
    wake();
    device::wait_until(&mailbox_.team().vci(), [&] { return has_stopped_.load(); });
}

// Receiving

void Messenger::settle(Link& link, std::uint64_t mark) {
    for (; link.awaited && !link.awaited->empty() && link.awaited->front().mark <= mark;
         link.awaited->pop_front())
        if (Operation* operation = link.awaited->front().operation) operation->finish();
    link.answered.store(mark, std::memory_order_release);
}

void Messenger::take_answer(const Message& answer) {
    Link& link = links_[answer.source];
    const std::uint64_t before = link.answered;
    const std::uint64_t mark = before + (answer.header.mark - static_cast<std::uint32_t>(before));
    require_well_formed(mark <= link.sent);
    if (answer.header.kind == Kind::refusal) link.has_refused = true;
    const bool is_long = answer.header.kind == Kind::long_answer;
    if (is_long || !answer.body.empty()) {
        // Each request that holds a buffer gets an answer of its own, so this one's is the oldest.
        require_well_formed(link.awaited && !link.awaited->empty() && link.awaited->front().mark == mark);
        const Awaited& awaited = link.awaited->front();
        if (is_long) {
            long_get_ = mailbox_.receive_long(answer.source, awaited.buffer);
            long_get_link_ = &link;
            return;
        }
        require_well_formed(std::ssize(answer.body) <= awaited.buffer.bytes() - awaited.first);
        unpack(awaited.buffer, awaited.first, answer.body);
    }
    settle(link, mark);
}

void Messenger::collect_express() {
    if (const std::optional<Message> answer = express_.take_answer()) take_answer(*answer);
}

// As hurry_express(), a step at a time. Returns whether there was a step to take.
bool Messenger::keep_hurrying() {
    if (hurried_.looks_left == 0) return false;
    collect_express();
    if (!express_.awaits(hurried_.rank)) {
        hurried_.looks_left = 0;
    } else if (--hurried_.looks_left == 0) {
        send_request(hurried_.rank, {Kind::ping});
    }
    return true;
}

bool Messenger::serve_express(int origin) {
    const std::optional<Message> request = express_.request_from(origin);
    if (!request) return false;
    server_.serve(*request);
    express_.note_request(origin);
    return true;
}

bool Messenger::is_receiving() {
    if (!long_get_) return server_.is_receiving();
    if (!long_get_->done()) return true;
    long_get_.reset();
    settle(*long_get_link_, long_get_link_->awaited->front().mark);
    return false;
}

device::Activity::State Messenger::handle_messages() {
    constexpr int most_messages = 64;  // then the rest of the process gets its turn
    const Guard guard(lock_);
    const bool all_have_left = mailbox_.sweep();
    if (is_stopping_) {
        if (!all_have_left) return State::blocked;
        mailbox_.stop_listening();
        has_stopped_ = true;
        return State::finished;
    }

    express_.pause_before_look();
    int handled = serve_express(express_.watched()) ? 1 : 0;
    if (handled == 0) express_.note_empty_look();
    for (; handled < most_messages && !is_receiving(); ++handled) {
        const std::optional<Message> message = mailbox_.next();
        if (!message) break;
        if (message->header.kind >= Kind::answer) {
            collect_express();
            take_answer(*message);
        } else {
            serve_express(message->source);
            server_.serve(*message);
            express_.note_request(message->source);
            if (ends_epoch(message->header.kind)) hear_end_of_epoch(*message);
        }
    }
    server_.catch_up();
    const bool must_poll = server_.has_waiting_locks() || express_.is_watching();
    const bool has_granted = server_.has_waiting_locks() && server_.grant_locks();
    const bool has_hurried = keep_hurrying();
    mailbox_.flush();
    if (has_hurried) return State::working;
    if (must_poll) return has_granted || handled > 0 ? State::working : State::polling;
    return handled == most_messages ? State::working : State::blocked;
}

device::Activity::State Messenger::advance() noexcept {
    return device::failing_job_on_error([this] { return handle_messages(); });
}

}  // namespace methane::rma
