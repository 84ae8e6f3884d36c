#include "device/landing.hpp"

#include "device/device.hpp"
#include "device/network_access.hpp"
#include "device/node.hpp"

namespace methane::device {
namespace {

std::atomic<int> open_regions{0};

bool has_put(const NetworkAccess& network) {
    const netmod::Netmod& table = *active_netmod();
    return table.one_sided_support && table.one_sided_support(network.worker()).put_and_get;
}

// A put, and the flush after which it has arrived.
class NetworkPut final : public Request {
public:
    NetworkPut(Team& team, Activity* observer) : Request(&team.vci()), team_(&team), observer_(observer) {}

    void post(netmod::Endpoint& owner, const Landing::Key& key, netmod::Bytes data) {
        const netmod::Netmod& table = *active_netmod();
        region_ = table.open_remote_region(owner, std::string(key.packed, key.length));
        ++open_regions;
        ++vci()->network->payloads_in_flight;
        if (table.put(*region_, 0, data, sent_) == netmod::Posted::done) finish_step();
        if (table.flush_endpoint(owner, flushed_) == netmod::Posted::done) finish_step();
    }

private:
    struct Step : netmod::Completion {
        NetworkPut& put;
    };

    static void end(netmod::Completion& step, const char* failure) noexcept {
        if (failure) fail_job(fmt::format("a collective's put failed: {}", failure));
        static_cast<Step&>(step).put.finish_step();
    }

    void finish_step() {
        if (--steps_left_ > 0) return;
        --vci()->network->payloads_in_flight;
        // The observer outlives this call, as destroying the put takes the lock.
        Activity* const observer = observer_;
        set_done();
        if (observer) observer->wake();
    }

    ~NetworkPut() override {
        const NetworkAccess network(*team_);
        active_netmod()->close_remote_region(*region_);
        --open_regions;
    }

    Ref<Team> team_;
    Activity* observer_;
    netmod::RemoteRegion* region_ = nullptr;
    Step sent_{{end}, *this}, flushed_{{end}, *this};
    int steps_left_ = 2;
};

}  // namespace

Landing::Landing(Team& team, ProcessId writer, std::span<std::byte> memory) : team_(&team) {
    if (memory.empty()) return;
    if (shares_memory_with(writer)) {
        key_.size = memory.size();
        key_.address = reinterpret_cast<std::uintptr_t>(memory.data());
        return;
    }
    const NetworkAccess network(team);
    if (!has_put(network)) return;
    region_ = failing_job_on_error([&] { return active_netmod()->open_region(network.worker(), memory); });
    ++open_regions;
    const std::string packed = active_netmod()->pack_key(*region_);
    if (packed.size() > sizeof key_.packed) return;
    key_.size = memory.size();
    key_.length = packed.copy(key_.packed, packed.size());
}

Landing::~Landing() {
    if (!region_) return;
    const NetworkAccess network(*team_);
    failing_job_on_error([&] { active_netmod()->close_region(*region_); });
    --open_regions;
}

bool has_network_regions() { return open_regions > 0; }

std::optional<RequestPtr> start_put(Team& team, std::span<const std::byte> data, ProcessId owner,
                                    const Landing::Key& key, Activity* observer) {
    if (data.empty() || data.size() != key.size || key.length > sizeof key.packed) return std::nullopt;
    if (shares_memory_with(owner)) {
        if (!write_to_process(owner, key.address, data)) return std::nullopt;
        return RequestPtr();
    }
    const NetworkAccess network(team);
    if (!has_put(network)) return std::nullopt;
    auto* put = new NetworkPut(team, observer);
    failing_job_on_error([&] { put->post(network.endpoint(owner), key, data); });
    return RequestPtr(put);
}

}  // namespace methane::device
