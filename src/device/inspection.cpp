#include "device/inspection.hpp"

#include <ctime>

#include "device/device.hpp"
#include "device/progress.hpp"
#include "netmod/collectives.hpp"

namespace methane::device {
namespace {

std::atomic<bool (*)()> the_audit{nullptr};
std::atomic<Clock::time_point> next_audit{};

Clock::duration thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::string name_of_team(Context context) {
    const std::optional<TeamLabel::Facts> team = TeamLabel::find(context);
    return team ? team->name : "a communicator that has been freed";
}

std::vector<Unreceived> list_unreceived(Vci& vci, LaneFilter wanted, std::size_t most) {
    std::vector<Unreceived> found;
    const BiasedGuard guard(vci.lock);
    std::size_t seen = 0;
    for (const MatchEntry* entry = vci.unexpected.oldest(); entry && seen++ < most; entry = entry->newer) {
        const auto& arrival = static_cast<const Arrival&>(*entry);
        if (wanted(Context::lane_of(entry->envelope.context)))
            found.push_back({entry->envelope, arrival.label, arrival.offer.size});
    }
    if (vci.network && vci.network->table.list_early && wanted(Lane::collective)) {
        for (const netmod::EarlyMessage& early : vci.network->table.list_early(vci.network->worker, most))
            found.push_back(
                {{early.context, early.rank, early.tag}, early.label, static_cast<Count>(early.bytes)});
    }
    return found;
}

std::vector<Unreceived> list_unreceived(LaneFilter wanted) {
    std::vector<Unreceived> found;
    for (const auto& vci : the_device().vcis) {
        const std::vector<Unreceived> more = list_unreceived(*vci, wanted, SIZE_MAX);
        found.insert(found.end(), more.begin(), more.end());
    }
    return found;
}

bool withdraw(Team& team, Lane lane) {
    Vci& vci = team.vci();
    const std::uint64_t context = team.context().in(lane);
    const BiasedGuard guard(vci.lock);
    bool is_quiet = true;
    for (Transfer* transfer : vci.transfers_under_way()) {
        if (transfer->is_send) {
            auto& send = static_cast<Send&>(*transfer);
            if (send.envelope.context == context) is_quiet &= send.try_to_cancel();
        } else {
            auto& receive = static_cast<Receive&>(*transfer);
            if (receive.envelope.context == context) is_quiet &= receive.try_to_cancel();
        }
    }
    if (vci.network && vci.network->table.end_schedules)
        vci.network->table.end_schedules(vci.network->worker, context);
    return is_quiet;
}

void send_memo(Team& team, Address to, std::span<const std::byte> bytes) {
    const BiasedGuard guard(team.vci().lock);
    Peer& peer = team.vci().peer(team.peers(to.lane)[to.rank], team.context().stream());
    failing_job_on_error([&] {
        peer.tell(PacketKind::memo, Envelope{team.context().in(to.lane), team.rank(), to.tag}, bytes);
        if (!peer.is_local) peer.connection().flush_unless_burst(false);
    });
}

std::vector<Memo> take_memos() {
    std::vector<Memo> memos;
    for (const auto& vci : the_device().vcis) {
        const BiasedGuard guard(vci->lock);
        for (Memo& memo : std::exchange(vci->memos, {})) memos.push_back(std::move(memo));
    }
    return memos;
}

void set_audit(bool (*audit)()) { the_audit = audit; }

bool audit_if_due() {
    constexpr Clock::duration shortest_pause = 50ms;
    constexpr int pause_per_duration = 50;
    const Clock::time_point start = Clock::now();
    Clock::time_point due = next_audit.load(std::memory_order_relaxed);
    const auto audit = the_audit.load();
    if (!audit || start < due || !next_audit.compare_exchange_strong(due, Clock::time_point::max()))
        return false;
    // Time on the processor, or a rank that was stopped meanwhile would pause for long.
    const Clock::duration before = thread_cpu_time();
    const bool changed = audit();
    next_audit = Clock::now() + std::max(shortest_pause, pause_per_duration * (thread_cpu_time() - before));
    if (changed) wake_sleepers();
    return changed;
}

}  // namespace methane::device
