#include "netmod/ucx/defaults.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace methane::netmod::ucx {
namespace {

namespace fs = std::filesystem;

// The value of UCX_TLS or UCX_NET_DEVICES: "all", the names allowed, or "^" and the names excluded.
class NameList {
public:
    explicit NameList(const char* variable) {
        const char* value = std::getenv(variable);
        std::istringstream text(value ? value : "all");
        excludes_ = text.peek() == '^';
        if (excludes_) text.get();
        for (std::string name; std::getline(text, name, ',');) names_.push_back(name);
    }

    template <typename Predicate>
    bool allows(Predicate matches) const {
        const auto named = [&](const std::string& name) { return name == "all" || matches(name); };
        return std::ranges::any_of(names_, named) != excludes_;
    }

    bool excludes() const { return excludes_; }

private:
    std::vector<std::string> names_;
    bool excludes_;
};

// Whether UCX_TLS leaves any transport of a kind. `groups` name the whole kind, and `members` a part of it.
bool transports_allow(std::initializer_list<std::string_view> groups,
                      std::initializer_list<std::string_view> members = {}) {
    const NameList transports("UCX_TLS");
    return transports.allows([&](std::string_view name) {
        if (name.starts_with('\\')) name.remove_prefix(1);  // turns off aliases
        const std::string_view family = name.substr(0, name.find_first_of("_:"));
        return std::ranges::count(groups, family) > 0 ||
               (!transports.excludes() && std::ranges::count(members, family) > 0);
    });
}

// Yields nothing for a folder that is missing or unreadable.
fs::directory_iterator entries(const fs::path& folder) {
    std::error_code ignored;
    return {folder, ignored};
}

bool is_active(const fs::path& port) {
    std::string number, state;
    std::ifstream(port / "state") >> number >> state;
    return state == "ACTIVE";
}

// A container often shows the host's adapters in /sys, without their device files.
bool can_open_verbs(const fs::path& root) {
    return std::ranges::any_of(entries(root / "dev/infiniband"), [](const fs::path& file) {
        return file.filename().string().starts_with("uverbs") && ::access(file.c_str(), R_OK | W_OK) == 0;
    });
}

}  // namespace

bool rdma_is_usable(const std::string& root) {
    if (!transports_allow({"ib"}, {"rc", "dc", "ud", "srd"}) || !can_open_verbs(root)) return false;
    const NameList devices("UCX_NET_DEVICES");
    for (const fs::path& adapter : entries(fs::path(root) / "sys/class/infiniband")) {
        for (const fs::path& port : entries(adapter / "ports")) {
            const std::string adapter_name = adapter.filename();
            const auto is_this_port = [&](const std::string& name) {
                return name == adapter_name || name == adapter_name + ":" + port.filename().string();
            };
            if (is_active(port) && devices.allows(is_this_port)) return true;
        }
    }
    return false;
}

bool user_names_network() { return user_has_set("UCX_TLS") || user_has_set("UCX_NET_DEVICES"); }

bool transports_allow_tcp() { return transports_allow({"tcp"}); }

Variables loading_defaults(bool rdma) {
    Variables variables = {
        {"UCX_HANDLE_ERRORS", "none"},
        {"UCX_DEBUG_SIGNO", "0"},
        {"UCX_LOG_FILE", "stderr"},
    };
    // Memory events patch libc for the registration cache, which only RDMA needs. By default UCX then pauses
    // for 50 ms after each patch.
    variables.push_back(rdma ? Variable{"UCX_MEM_BISTRO_GRACE_DURATION", "1ms"}
                             : Variable{"UCX_MEM_EVENTS", "no"});
    return variables;
}

Variables context_defaults(bool rdma, bool loopback) {
    Variables variables;
    if (loopback) {
        variables.push_back({"UCX_TLS", "tcp"});
        variables.push_back({"UCX_NET_DEVICES", "lo"});
    }
    // UCX warns of a setting for a transport that is not in use.
    if (!rdma && transports_allow_tcp()) {
        // A payload's receive is posted before it is sent, so a handshake of UCX's own only adds delay. If
        // the user asks for one: TCP places a put straight in the buffer, and emulates a get in small pieces.
        variables.push_back({"UCX_RNDV_THRESH", "inf"});
        variables.push_back({"UCX_RNDV_SCHEME", "put_zcopy"});
        variables.push_back({"UCX_TCP_SENDV_THRESH", std::to_string(longest_plain_send)});
        variables.push_back({"UCX_ZCOPY_THRESH", std::to_string(longest_plain_send)});
        // UCX refuses to send longer segments than it receives, so these two go together.
        if (!user_has_set("UCX_TCP_TX_SEG_SIZE") && !user_has_set("UCX_TCP_RX_SEG_SIZE")) {
            constexpr std::size_t room_for_ucx_headers = 400;
            const std::string segment = std::to_string(longest_head + tcp_write_bytes + room_for_ucx_headers);
            variables.push_back({"UCX_TCP_TX_SEG_SIZE", segment});
            variables.push_back({"UCX_TCP_RX_SEG_SIZE", segment});
        }
    }
    std::erase_if(variables, [](const Variable& variable) { return user_has_set(variable.name); });
    return variables;
}

std::optional<std::string> transports_around_loopback_fault(std::string_view version, bool loopback) {
    if (version != "1.20.0") return std::nullopt;
    if (loopback) return "tcp,sm";
    const char* devices = std::getenv("UCX_NET_DEVICES");
    const bool has_only_loopback = devices && std::string_view(devices) == "lo" &&
                                   !NameList("UCX_TLS").excludes() &&
                                   !transports_allow({"sm", "shm", "mm"}, {"posix", "sysv"});
    if (!has_only_loopback) return std::nullopt;
    return fmt::format("{},sm", std::getenv("UCX_TLS"));
}

}  // namespace methane::netmod::ucx
