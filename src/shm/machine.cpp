#include "shm/machine.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <bit>
#include <climits>

namespace methane::shm {

// The roster is this, followed by the members.
struct alignas(sharing_distance) Machine::Lobby {
    static constexpr int most_cpus = 8192;

    std::atomic<int> arrived;
    std::atomic<std::uint64_t> cpus[most_cpus / 64];
    CoreVisits visits[512];  // further cores share these
};

Machine::Machine(Descriptor file, int size, int own_index, const Entry& entry)
    : segment_(std::move(file)),
      size_(size),
      own_index_(own_index),
      roster_(map_roster()),
      members_(reinterpret_cast<Member*>(roster_.data() + sizeof(Lobby))),
      doorbell_(members_[own_index].button, entry.doorbell) {
    Member& own = member(own_index);
    own.identity = KernelCopier::own_identity();
    own.inboxes = entry.inboxes;
    own.cpu_quota = entry.cpu_quota.value_or(Lobby::most_cpus);
    own.only_cpu = entry.cpus.size() == 1 ? entry.cpus[0] : -1;
    for (const int cpu : entry.cpus)
        lobby().cpus[cpu % Lobby::most_cpus / 64].fetch_or(std::uint64_t{1} << cpu % 64);
    wait_for_all();
}

Machine::Lobby& Machine::lobby() const { return *reinterpret_cast<Lobby*>(roster_.data()); }

// Every member reserves room for a roster, and all use the first: it then exists whoever comes first.
Mapping Machine::map_roster() {
    const Extent own = segment_.reserve(sizeof(Lobby) + size_ * sizeof(Member));
    return segment_.map({Segment::first_offset(), own.size});
}

// std::atomic's wait works only between threads of one process.
void Machine::wait_for_all() {
    const int awaited = arrivals_awaited_ += size_;
    std::atomic<int>& arrived = lobby().arrived;
    if (arrived.fetch_add(1) + 1 == awaited) syscall(SYS_futex, &arrived, FUTEX_WAKE, INT_MAX);
    for (int seen = 0; (seen = arrived.load()) < awaited;)
        syscall(SYS_futex, &arrived, FUTEX_WAIT, seen, nullptr);
}

void Machine::suspend() {
    wait_for_all();
    if (own_index_ == 0) image_.emplace(segment_.file());
    doorbell_.close();
    segment_.close();
}

Descriptor Machine::restored_file() {
    Descriptor file = Segment::create_file();
    std::exchange(image_, std::nullopt)->write_to(file);
    return file;
}

void Machine::resume(Descriptor file) {
    segment_.reopen(std::move(file));
    doorbell_.reopen();
    member(own_index_).identity = KernelCopier::own_identity();
    wait_for_all();
}

CoreVisits& Machine::visits(int cpu) const { return lobby().visits[cpu % std::size(lobby().visits)]; }

int Machine::usable_cores() const {
    int count = 0;
    for (const auto& word : lobby().cpus) count += std::popcount(word.load());
    return std::clamp(static_cast<int>(member(0).cpu_quota), 1, count);
}

}  // namespace methane::shm
