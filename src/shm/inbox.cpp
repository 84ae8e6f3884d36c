#include "shm/inbox.hpp"

namespace methane::shm {

Inbox::Inbox(Machine& machine, int index)
    : knocks_(machine.member(machine.own_index()).knocks[index].newest), machine_(machine) {}

void Inbox::watch(Source& source) {
    source.is_watched = true;
    watched_.push_back(&source);
}

void Inbox::answer_knocks() {
    for (std::uint64_t offset = knocks_.exchange(0); offset != 0;) {
        Source& source = sources_.try_emplace(offset, machine_, offset).first->second;
        offset = source.ring.control().earlier_knock;
        watch(source);
    }
}

// Whoever raises the flag brings the ring back: this reader, or else the writer with a knock.
void Inbox::check(Source& source) {
    if (!source.is_watched && source.ring.has_record() && !source.ring.control().watched.exchange(true))
        watch(source);
}

void Inbox::check_unwatched_rings() {
    for (auto& [offset, source] : sources_) check(source);
}

void Inbox::sweep() {
    if (sources_.size() <= cheap_to_watch) return;
    auto next = sources_.upper_bound(last_checked_);
    if (next == sources_.end()) next = sources_.begin();
    last_checked_ = next->first;
    check(next->second);

    if (watched_.size() <= cheap_to_watch) return;
    std::erase_if(watched_, [](Source* source) {
        const std::uint32_t taken = source->ring.records_taken();
        if (std::exchange(source->taken_at_last_sweep, taken) != taken || source->ring.has_record())
            return false;
        source->is_watched = false;
        source->ring.control().watched.store(false);
        return true;
    });
}

}  // namespace methane::shm
