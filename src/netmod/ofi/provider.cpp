#include "netmod/ofi/provider.hpp"

#include <netinet/in.h>

#include <algorithm>
#include <string_view>

namespace methane::netmod::ofi {
namespace {

constexpr std::uint64_t needed_capabilities = FI_MSG | FI_TAGGED | FI_RMA;

std::string_view name_of(const fi_info& info) { return info.fabric_attr->prov_name; }

// In 1.17 only: the forerunner of today's tcp provider.
bool is_net(const fi_info& info) { return name_of(info) == "net"; }

bool uses_sockets(const fi_info& info) {
    const std::string_view core = name_of(info).substr(0, name_of(info).find(';'));
    return core == "tcp" || core == "net" || core == "sockets" || core == "udp";
}

bool is_on_loopback(const fi_info& info) {
    const auto* address = static_cast<const sockaddr_in*>(info.src_addr);
    return uses_sockets(info) && address && address->sin_family == AF_INET &&
           ntohl(address->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool user_names_interface() {
    return std::ranges::any_of(std::initializer_list<const char*>{"FI_TCP_IFACE", "FI_NET_IFACE",
                                                                  "FI_SOCKETS_IFACE", "FI_UDP_IFACE"},
                               user_has_set);
}

// The reliable datagram endpoints that can do this, best first. Null if there are none.
Info find_offers(std::uint64_t capabilities) {
    const Info hints(fi_allocinfo());
    if (!hints) throw std::bad_alloc();
    hints->caps = capabilities;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;  // each worker has its own
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    fi_info* offers = nullptr;
    const int result = fi_getinfo(FI_VERSION(1, 17), nullptr, nullptr, 0, hints.get(), &offers);
    if (result != -FI_ENODATA) check(result, "list its providers");
    return Info(offers);
}

template <typename Predicate>
const fi_info* first_of(const fi_info* offers, Predicate suits) {
    while (offers && !suits(*offers)) offers = offers->next;
    return offers;
}

const fi_info& pick(const fi_info* offers, bool loopback_only) {
    const bool any_provider = user_has_set("FI_PROVIDER");
    const bool any_interface = user_names_interface();
    const auto allowed = [&](const fi_info& info) {
        if (!loopback_only) return any_provider || name_of(info) != "shm";
        if (uses_sockets(info)) return any_interface || is_on_loopback(info);
        return any_provider;
    };
    const fi_info* best = first_of(offers, allowed);
    if (!best) {
        fail("libfabric has no provider of reliable datagrams with tags and RMA{}",
             any_provider ? fmt::format(" for FI_PROVIDER={}", std::getenv("FI_PROVIDER")) : "");
    }
    // 1.17 puts rxm over tcp first, which takes 200 ms and 100 MB for each worker.
    const auto* lighter =
        first_of(offers, [&](const fi_info& info) { return is_net(info) && allowed(info); });
    return lighter && uses_sockets(*best) ? *lighter : *best;
}

// Asking for atomics from the start would trade a provider without them for a slower one that emulates them.
Info with_atomics_if_any(const fi_info& plain) {
    // net advertises atomics, and implements none.
    const Info offers = is_net(plain) ? nullptr : find_offers(needed_capabilities | FI_ATOMIC);
    const fi_info* same = first_of(offers.get(), [&](const fi_info& info) {
        return name_of(info) == name_of(plain) && info.addr_format == plain.addr_format &&
               std::string_view(info.fabric_attr->name) == plain.fabric_attr->name &&
               std::string_view(info.domain_attr->name) == plain.domain_attr->name;
    });
    Info chosen(fi_dupinfo(same ? same : &plain));
    if (!chosen) throw std::bad_alloc();
    if (!same) chosen->caps &= ~FI_ATOMIC;
    return chosen;
}

}  // namespace

Provider::Provider(const Setup& setup)
    : report_(setup),
      job_size_(setup.job_size),
      info_(with_atomics_if_any(pick(find_offers(needed_capabilities).get(), setup.loopback_only))) {
    fid_fabric* fabric = nullptr;
    check(fi_fabric(info_->fabric_attr, &fabric, nullptr), "open a fabric");
    fabric_.reset(fabric);
    report_(fmt::format("libfabric {}.{}, provider {} on {}, {} atomics", FI_MAJOR(fi_version()),
                        FI_MINOR(fi_version()), name_of(*info_), info_->domain_attr->name,
                        has_atomics() ? "with" : "without"));
}

bool Provider::is_stream() const { return is_net(*info_) || name_of(*info_) == "tcp"; }

bool Provider::has_trywait() const { return !is_net(*info_); }

Limits Provider::limits() const {
    const std::size_t longest =
        std::min<std::size_t>(is_stream() ? tcp_frame_bytes : 16'000, info_->ep_attr->max_msg_size);
    const std::size_t eager = is_stream() ? 256 << 10 : 2 * longest;
    return {.active_message = longest,
            .eager = eager,
            .tail = is_stream() ? eager : 0,
            .shortest_put = uses_sockets(*info_) ? tcp_packet_bytes : 0,
            .keeps_sent_data = uses_sockets(*info_)};
}

}  // namespace methane::netmod::ofi
