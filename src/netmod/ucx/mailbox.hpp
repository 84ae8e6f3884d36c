#pragma once

#include <array>
#include <optional>

#include "netmod/ucx/context.hpp"
#include "netmod/ucx/defaults.hpp"

namespace methane::netmod::ucx {

// A tag for which a receive is always posted. Unlike active messages, one sender's messages come in order.
// Over TCP it is also 100 ns faster, as UCX sends a short tagged message with send() and an active one with
// sendmsg().
//
// It keeps a second receive in stock, so that posting the next does not delay the answer to a message.
class Mailbox {
public:
    static constexpr std::size_t capacity = longest_plain_send;
    using Handler = void (*)(void* owner, Bytes message) noexcept;

    Mailbox(ucp_worker_h worker, ucp_tag_t tag, Handler handler, void* owner);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    bool is_stocked() const { return posted_ - handed_over_ == slots_.size(); }
    // Only within the worker's progress, as it may hand messages over.
    void restock();

private:
    struct Slot {
        Mailbox* mailbox = nullptr;
        void* request = nullptr;
        std::optional<std::size_t> length;  // once it is full
        alignas(std::max_align_t) std::array<std::byte, capacity> buffer;
    };

    Slot& slot(std::size_t number) { return slots_[number % slots_.size()]; }
    void post();
    void hand_over();

    ucp_worker_h worker_;
    ucp_tag_t tag_;
    Handler handler_;
    void* owner_;
    std::size_t posted_ = 0, handed_over_ = 0;
    bool is_posting_ = false;
    std::array<Slot, 2> slots_;
};

}  // namespace methane::netmod::ucx
