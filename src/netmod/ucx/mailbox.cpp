#include "netmod/ucx/mailbox.hpp"

#include <utility>

namespace methane::netmod::ucx {

Mailbox::Mailbox(ucp_worker_h worker, ucp_tag_t tag, Handler handler, void* owner)
    : worker_(worker), tag_(tag), handler_(handler), owner_(owner) {
    restock();
}

Mailbox::~Mailbox() {
    for (; handed_over_ < posted_; ++handed_over_) {
        ucp_request_cancel(worker_, slot(handed_over_).request);
        ucp_request_free(slot(handed_over_).request);
    }
}

void Mailbox::restock() {
    while (!is_stocked()) {
        post();
        hand_over();
    }
}

// UCX runs the callback at once if it has kept a message waiting.
[[gnu::noinline]] void Mailbox::post() {
    Slot& next = slot(posted_++);
    next.mailbox = this;
    ucp_request_param_t params;
    params.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    params.user_data = &next;
    // NOLINTNEXTLINE(bugprone-exception-escape): a worker that cannot post its receive ends the process
    params.cb.recv = [](void*, ucs_status_t status, const ucp_tag_recv_info_t* info, void* slot) noexcept {
        if (status != UCS_OK) return;
        auto& filled = *static_cast<Slot*>(slot);
        filled.length = info->length;
        if (!filled.mailbox->is_posting_) filled.mailbox->hand_over();
    };
    is_posting_ = true;
    next.request = ucp_tag_recv_nbx(worker_, next.buffer.data(), capacity, tag_, whole_tag, &params);
    is_posting_ = false;
    if (UCS_PTR_IS_ERR(next.request)) check(UCS_PTR_STATUS(next.request), "post a receive");
}

// In the order of matching, which a message that comes in pieces would otherwise upset.
void Mailbox::hand_over() {
    for (Slot* oldest = nullptr; (oldest = &slot(handed_over_))->length;) {
        const std::size_t length = *std::exchange(oldest->length, std::nullopt);
        ucp_request_free(oldest->request);
        handler_(owner_, {oldest->buffer.data(), length});
        if (++handed_over_ == posted_) post();
    }
}

}  // namespace methane::netmod::ucx
