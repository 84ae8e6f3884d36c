// A faster way for one request at a time between ranks of a node. The request and its answer take turns in
// the origin's slot, so a short one moves a single cache line there and back, where rings move four.
//
// A target watches one origin's slot, and only for a while after that origin's last request. So a request may
// lie unseen: any later request from its origin makes the target look, and is served after it.
#pragma once

#include <optional>

#include "base/cpu.hpp"
#include "device/answer_forecast.hpp"
#include "rma/protocol.hpp"

namespace methane::rma {

// In shared memory, where zeroes are its initial state. Ranks are stored plus one.
struct Slot {
    static constexpr std::size_t capacity = 16 * kibibyte;

    alignas(sharing_distance) std::atomic<int> watched_origin;  // by the slot's owner, as a target
    alignas(sharing_distance) std::atomic<int> addressee;       // until it has answered
    std::uint32_t body_size;
    Header header;
    std::byte body[capacity];
};

class Express {
public:
    // `slots` has an entry for each rank, which is null if this one cannot use it.
    Express(int rank, std::vector<Slot*> slots) : rank_(rank), own_(slots[rank]), slots_(std::move(slots)) {}

    // As an origin

    // Room for a request's body, or null. The target must have answered all earlier requests.
    std::byte* draft(int target, std::size_t size) const {
        const Slot* theirs = slots_[target];
        const bool is_open = own_ && theirs && awaited_ == nobody && size <= Slot::capacity &&
                             theirs->watched_origin.load(std::memory_order_relaxed) == rank_ + 1;
        return is_open ? own_->body : nullptr;
    }
    void send(int target, const Header& header, std::size_t size) {
        own_->header = header;
        own_->body_size = static_cast<std::uint32_t>(size);
        own_->addressee.store(target + 1, std::memory_order_release);
        awaited_.store(target, std::memory_order_relaxed);
        answer_forecast_.note_send();
    }
    // For a moment, and only while this rank has nothing to serve itself.
    void spin_for_answer() {
        if (!is_watching())
            answer_forecast_.spin_until(
                [this] { return own_->addressee.load(std::memory_order_relaxed) == 0; });
    }
    // This alone may be called without the owner's lock.
    bool awaits(int target) const { return awaited_.load(std::memory_order_relaxed) == target; }
    std::optional<Message> take_answer() {
        const int target = awaited_;
        if (target == nobody || own_->addressee.load(std::memory_order_acquire) != 0) return std::nullopt;
        awaited_.store(nobody, std::memory_order_relaxed);
        return message_in(*own_, target);
    }

    // As a target

    std::optional<Message> request_from(int origin) const {
        Slot* slot = origin == nobody ? nullptr : slots_[origin];
        if (!slot || slot->addressee.load(std::memory_order_acquire) != rank_ + 1) return std::nullopt;
        return message_in(*slot, origin);
    }
    void answer(int origin, const Header& header, std::span<const std::byte> body) {
        Slot& slot = *slots_[origin];
        slot.header = header;
        slot.body_size = static_cast<std::uint32_t>(body.size());
        copy_bytes(slot.body, body.data(), body.size());
        slot.addressee.store(0, std::memory_order_release);
        if (awaited_ == nobody) request_forecast_.note_send();
    }

    int watched() const { return watched_; }
    bool is_watching() const { return watched_ != nobody; }
    void note_request(int origin) {
        if (!is_watching() && own_ && slots_[origin] && origin != rank_) watch(origin);
        if (origin != watched_) return;
        request_forecast_.note_empty_polls(looks_after_request - looks_left_);
        looks_left_ = looks_after_request;
    }
    void pause_before_look() {
        if (awaited_ == nobody) request_forecast_.pause();
    }
    void note_empty_look() {
        if (is_watching() && --looks_left_ == 0) watch(nobody);
    }

private:
    static constexpr int nobody = -1;
    // Some tens of microseconds, in which each poll of this process is a little slower.
    static constexpr int looks_after_request = 1024;

    static Message message_in(Slot& slot, int source) {
        return {source, slot.header, {slot.body, slot.body_size}, true};
    }
    void watch(int origin) {
        watched_ = origin;
        own_->watched_origin.store(origin + 1, std::memory_order_relaxed);
    }

    int rank_;
    Slot* own_;
    std::vector<Slot*> slots_;
    std::atomic<int> awaited_{nobody};
    int watched_ = nobody, looks_left_ = 0;
    device::AnswerForecast answer_forecast_, request_forecast_;
};

}  // namespace methane::rma
