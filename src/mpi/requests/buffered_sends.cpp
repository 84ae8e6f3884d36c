#include "mpi/requests/buffered_sends.hpp"

#include <map>
#include <optional>
#include <vector>

#include "datatype/pack.hpp"
#include "device/progress.hpp"

namespace methane::buffered {
namespace {

using Sends = std::vector<std::shared_ptr<device::Request>>;

// Holds packed messages until they are sent. Its bookkeeping is elsewhere, so a message takes only its size.
class SendBuffer {
public:
    explicit SendBuffer(Space space) : space_(space), cursor_(begin()) {}

    const Space& space() const { return space_; }
    Count bytes_held() const { return bytes_held_; }

    // Returns false if there is no room.
    bool send(Comm& comm, const ConstBuffer& data, device::Address to) {
        if (cost() >= next_sweep_) sweep();
        while (!held_.empty() && held_.begin()->second.send->done()) erase(held_.begin());
        if (held_.empty()) cursor_ = begin();                 // or a message would cut the free room in two
        const Count size = std::max<Count>(data.bytes(), 1);  // so that each message has its own address
        auto storage = space_.automatic ? std::make_unique_for_overwrite<std::byte[]>(size) : nullptr;
        std::byte* const place = storage ? storage.get() : find_room(size);
        if (!place) return false;

        pack(data, 0, {place, static_cast<std::size_t>(data.bytes())});
        device::RequestPtr send = device::start_packed_send(comm.team(), place, data, to);
        if (send && !send->done()) {
            held_.emplace(place, Held{size, std::move(storage), std::move(send)});
            bytes_held_ += size;
            cursor_ = place + size;
        }
        return true;
    }

    Sends pending() const {
        Sends sends;
        for (const auto& [place, message] : held_) sends.push_back(message.send);
        return sends;
    }

    // Takes time in proportion to the messages held, so it waits until they have doubled.
    void sweep() {
        for (auto entry = held_.begin(); entry != held_.end();)
            entry = entry->second.send->done() ? erase(entry) : std::next(entry);
        next_sweep_ = 2 * cost();
    }

private:
    struct Held {
        Count size;
        std::unique_ptr<std::byte[]> storage;  // only in an automatic buffer
        std::shared_ptr<device::Request> send;
    };
    using HeldByPlace = std::map<std::byte*, Held>;

    std::byte* begin() const { return static_cast<std::byte*>(space_.address); }
    Count cost() const { return bytes_held_ + static_cast<Count>(held_.size()) * kibibyte; }

    HeldByPlace::iterator erase(HeldByPlace::iterator entry) {
        bytes_held_ -= entry->second.size;
        return held_.erase(entry);
    }

    // The search starts after the newest message, where the oldest ones are.
    std::byte* find_room(Count size) {
        std::byte* const place = find_room_from(cursor_, size);
        return place ? place : find_room_from(begin(), size);
    }

    std::byte* find_room_from(std::byte* place, Count size) {
        auto next = held_.lower_bound(place);
        while (next != held_.end() && next->first - place < size) {
            if (next->second.send->done()) {
                next = erase(next);
            } else {
                place = next->first + next->second.size;
                ++next;
            }
        }
        return begin() + space_.size - place >= size ? place : nullptr;
    }

    Space space_;
    std::byte* cursor_;
    HeldByPlace held_;
    Count bytes_held_ = 0;
    Count next_sweep_ = 0;
};

class Flush final : public UserRequest::Behavior {
public:
    explicit Flush(Sends sends) : sends_(std::move(sends)) {}

    bool done() override {
        while (!sends_.empty() && sends_.back()->done()) sends_.pop_back();
        return sends_.empty();
    }
    void explain(device::Explanation& explanation) override {
        if (!sends_.empty()) sends_.back()->explain(explanation);
    }

private:
    Sends sends_;
};

struct Buffers {
    SpinLock lock;
    std::map<const RefCounted*, SendBuffer> attached;
    SendBuffer copies{{.automatic = true}};

    SendBuffer* of(const RefCounted* owner) {
        const auto found = attached.find(owner);
        return found == attached.end() ? nullptr : &found->second;
    }
};

Buffers& buffers() {
    static auto* const all = new Buffers;
    return *all;
}

void wait_for(Sends sends) {
    Flush flush(std::move(sends));
    const device::Purpose purpose([&](device::Explanation& explanation) { flush.explain(explanation); });
    device::wait_until(nullptr, [&] { return flush.done(); });
}

Sends pending(const RefCounted* owner) {
    Guard guard(buffers().lock);
    const SendBuffer* buffer = buffers().of(owner);
    return buffer ? buffer->pending() : Sends{};
}

// Returns why the message could not be buffered, if so.
std::optional<Error> try_send(Comm& comm, const ConstBuffer& data, device::Address to) {
    Buffers& all = buffers();
    Guard guard(all.lock);
    SendBuffer* buffer = all.of(&comm);
    if (!buffer && comm.session()) buffer = all.of(comm.session());
    if (!buffer) buffer = all.of(nullptr);
    if (!buffer)
        return Error(ErrorClass::buffer,
                     "no buffer is attached for a message of {} bytes; call MPI_Buffer_attach first",
                     data.bytes());
    if (buffer->send(comm, data, to)) return std::nullopt;
    return Error(
        ErrorClass::buffer,
        "the attached buffer of {} bytes has no room for a message of {}; undelivered messages fill {}",
        buffer->space().size, data.bytes(), buffer->bytes_held());
}

}  // namespace

void attach(const RefCounted* owner, Space space) {
    Guard guard(buffers().lock);
    if (!buffers().attached.try_emplace(owner, space).second)
        throw Error(ErrorClass::buffer, "a buffer is attached already; detach it first");
}

Space detach(const RefCounted* owner) {
    const auto entry = [&] {
        Guard guard(buffers().lock);
        return buffers().attached.extract(owner);
    }();
    if (!entry) return {};
    wait_for(entry.mapped().pending());
    return entry.mapped().space();
}

void detach_all_of(const Session& session) {
    std::vector<const RefCounted*> owners;
    {
        Guard guard(buffers().lock);
        for (const auto& [owner, buffer] : buffers().attached)
            if (buffer.space().session == &session) owners.push_back(owner);
    }
    for (const RefCounted* owner : owners) detach(owner);
}

void detach_all() {
    Buffers& all = buffers();
    while (!all.attached.empty()) detach(all.attached.begin()->first);
    wait_for(all.copies.pending());
    all.copies.sweep();
}

UserRequest start_flush(const RefCounted* owner, Comm* comm) {
    return {nullptr, comm, std::make_unique<Flush>(pending(owner))};
}

void flush(const RefCounted* owner) {
    wait_for(pending(owner));
    Guard guard(buffers().lock);
    if (SendBuffer* buffer = buffers().of(owner)) buffer->sweep();
}

void send(Comm& comm, const ConstBuffer& data, device::Address to) {
    // A message may have been received without this process having heard of it yet.
    while (const std::optional<Error> refusal = try_send(comm, data, to)) {
        if (!device::poll(nullptr)) throw *refusal;
    }
}

void send_copy(Comm& comm, const ConstBuffer& data, device::Address to) {
    Guard guard(buffers().lock);
    buffers().copies.send(comm, data, to);
}

}  // namespace methane::buffered
