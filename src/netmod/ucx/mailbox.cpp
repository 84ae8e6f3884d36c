#include "netmod/ucx/mailbox.hpp"

namespace methane::netmod::ucx {

Mailbox::Mailbox(ucp_worker_h worker, ucp_tag_t tag, Handler handler, void* owner)
    : worker_(worker), tag_(tag), handler_(handler), owner_(owner) {
    post();
}

Mailbox::~Mailbox() {
    ucp_request_cancel(worker_, request_);
    ucp_request_free(request_);
}

// A loop, since UCX runs the callback at once for each message that it has kept waiting.
void Mailbox::post() {
    ucp_request_param_t params;
    params.op_attr_mask =
        UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    params.user_data = this;
    // NOLINTNEXTLINE(bugprone-exception-escape): a worker that cannot post its receive ends the process
    params.cb.recv = [](void*, ucs_status_t status, const ucp_tag_recv_info_t* info, void* self) noexcept {
        if (status == UCS_OK) static_cast<Mailbox*>(self)->arrived(info->length);
    };
    posting_ = true;
    while (true) {
        request_ = ucp_tag_recv_nbx(worker_, buffer_.data(), capacity, tag_, whole_tag, &params);
        if (UCS_PTR_IS_ERR(request_)) check(UCS_PTR_STATUS(request_), "post a receive");
        if (!full_) break;
        hand_over();
    }
    posting_ = false;
}

void Mailbox::arrived(std::size_t length) {
    length_ = length;
    full_ = true;
    if (posting_) return;
    hand_over();
    post();
}

void Mailbox::hand_over() {
    full_ = false;
    ucp_request_free(request_);
    handler_(owner_, {buffer_.data(), length_});
}

}  // namespace methane::netmod::ucx
