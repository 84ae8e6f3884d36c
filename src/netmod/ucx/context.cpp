#include "netmod/ucx/context.hpp"

#include <ucs/debug/log_def.h>

#include <mutex>
#include <string_view>

#include "netmod/ucx/defaults.hpp"

namespace methane::netmod::ucx {
namespace {

// ucp_config_modify takes a name without "UCX_", and before 1.17 also without the transport's prefix.
std::string config_name(std::string_view variable) {
    unsigned major = 0, minor = 0, release = 0;
    ucp_get_version(&major, &minor, &release);
    variable.remove_prefix(std::string_view("UCX_").size());
    constexpr std::string_view tcp = "TCP_";
    if (major == 1 && minor < 17 && variable.starts_with(tcp)) variable.remove_prefix(tcp.size());
    return std::string(variable);
}

Owned<ucp_config_t, ucp_config_release> read_config(const Variables& defaults) {
    ucp_config_t* read = nullptr;
    check(ucp_config_read(nullptr, nullptr, &read), "read its settings");
    Owned<ucp_config_t, ucp_config_release> config(read);
    for (const auto& [name, value] : defaults) {
        check(ucp_config_modify(read, config_name(name).c_str(), value.c_str()), ("set " + name).c_str());
    }
    return config;
}

// UCX flushes an endpoint that it closes, and logs an error if the peer has closed first, as one of two
// disconnecting jobs must. Any flush that matters reports its failure through its completion.
ucs_log_func_rc_t sift_log(const char* /*file*/, unsigned /*line*/, const char* /*function*/,
                           ucs_log_level_t /*level*/, const ucs_log_component_config_t* /*component*/,
                           const char* format, va_list /*values*/) {
    if (std::string_view(format).find("unable to get a buffer") != std::string_view::npos)
        has_lacked_memory = true;
    const bool is_about_flush = std::string_view(format).find("error during flush") != std::string_view::npos;
    return is_about_flush ? UCS_LOG_FUNC_RC_STOP : UCS_LOG_FUNC_RC_CONTINUE;
}

}  // namespace

Context::Context(const Setup& setup, std::size_t request_bytes) : report_(setup) {
    static std::once_flag once;
    std::call_once(once, ucs_log_push_handler, sift_log);
    const bool loopback = setup.loopback_only && !user_names_network();
    rdma_ = !loopback && rdma_is_usable();
    defaults_ = context_defaults(rdma_, loopback);
    const auto detour = transports_around_loopback_fault(ucp_get_version_string(), loopback);
    if (detour && setup.loopback_only) {
        defaults_.push_back({"UCX_TLS", *detour});
        fmt::print(stderr,
                   "methane: UCX {} cannot connect over loopback TCP, so it also gets shared memory\n",
                   ucp_get_version_string());
    }

    ucp_params_t params{};
    params.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_REQUEST_SIZE |
                        UCP_PARAM_FIELD_MT_WORKERS_SHARED | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS;
    params.features = UCP_FEATURE_AM | UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP | UCP_FEATURE_RMA |
                      UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64;
    params.request_size = request_bytes;
    params.mt_workers_shared = setup.threads;
    params.estimated_num_eps = setup.job_size;
    ucp_context_h context = nullptr;
    check(ucp_init(&params, read_config(defaults_).get(), &context), "open a network");
    handle_.reset(context);

    std::string line = fmt::format("UCX {}, {}; set", ucp_get_version_string(),
                                   rdma_ ? "with RDMA" : "no RDMA transport is usable");
    for (const auto& [name, value] : defaults_) line += fmt::format(" {}={}", name, value);
    report_(line);
}

Limits Context::limits() const {
    // RDMA adapters copy messages through 8 KiB buffers, and their handshake is cheap.
    constexpr std::size_t rdma_message = 8000;
    const std::size_t message = rdma_ ? rdma_message : tcp_packet_bytes;
    // Beside RDMA too, UCX takes TCP to a peer that it cannot reach otherwise.
    Limits limits{.active_message = message, .eager = 2 * message, .keeps_sent_data = transports_allow_tcp()};
    if (rdma_ || !transports_allow_tcp()) return limits;
    limits.active_message = tcp_frame_bytes;
    limits.eager = 256 << 10;
    limits.tail = tcp_write_bytes;
    // TCP's payloads pass through the same segments as its messages. Beyond this, a handshake no longer
    // shows.
    limits.ahead = 2 << 20;
    limits.shortest_put = tcp_packet_bytes;
    return limits;
}

}  // namespace methane::netmod::ucx
