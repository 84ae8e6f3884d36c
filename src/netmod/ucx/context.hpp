// The process's UCP context, which all its workers share.
#pragma once

#include <ucp/api/ucp.h>

#include <atomic>
#include <memory>

#include "netmod/support.hpp"

namespace methane::netmod::ucx {

inline constexpr ucp_tag_t whole_tag = ~ucp_tag_t{0};

// UCX's TCP transport only logs that, and tries again for ever.
[[gnu::visibility("hidden")]] inline std::atomic<bool> has_lacked_memory{false};

inline void check(ucs_status_t status, const char* action) {
    if (status != UCS_OK) fail("UCX cannot {}: {}", action, ucs_status_string(status));
}

template <auto destroy>
struct Destroy {
    void operator()(auto* handle) const noexcept { destroy(handle); }
};
template <typename Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroy<destroy>>;

class Context {
public:
    // Each UCP request gets `request_bytes` of room for the netmod.
    Context(const Setup& setup, std::size_t request_bytes);

    ucp_context_h handle() const { return handle_.get(); }
    const Variables& defaults() const { return defaults_; }
    bool has_rdma() const { return rdma_; }
    Limits limits() const;
    const Reporter& report() const { return report_; }

private:
    Reporter report_;
    bool rdma_;
    Variables defaults_;
    Owned<ucp_context, ucp_cleanup> handle_;
};

}  // namespace methane::netmod::ucx
