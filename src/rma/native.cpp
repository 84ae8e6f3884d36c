#include "rma/native.hpp"

#include <algorithm>
#include <optional>

#include "coll/collectives.hpp"
#include "datatype/signature.hpp"
#include "datatype/type_info.hpp"
#include "device/device.hpp"
#include "device/progress.hpp"

namespace methane::rma {
namespace {

using netmod::Atomic;

constexpr int most_pending = 1024;

struct OpenWindows {
    SpinLock lock;
    std::vector<Native*> all;
};

OpenWindows& open_windows() {
    static auto* const instance = new OpenWindows;
    return *instance;
}

std::optional<Atomic::Op> atomic_for(OpId op) {
    switch (op) {
        case OpId::no_op:
        case OpId::sum: return Atomic::Op::add;
        case OpId::band: return Atomic::Op::bit_and;
        case OpId::bor: return Atomic::Op::bit_or;
        case OpId::bxor: return Atomic::Op::bit_xor;
        case OpId::replace: return Atomic::Op::swap;
        default: return std::nullopt;
    }
}

bool is_word(const Datatype* element) {
    if (!element || (element->size() != 4 && element->size() != 8)) return false;
    const TypeKind kind = info_of(element->id()).kind;
    return kind == TypeKind::signed_integer || kind == TypeKind::unsigned_integer;
}

// Netmods' keys differ in length, so all are padded to the longest.
std::vector<std::string> exchange_keys(device::Team& team, std::string own) {
    const Count own_length = std::ssize(own);
    std::vector<Count> lengths(team.size());
    coll::allgather(team, bytes_at(&own_length, sizeof own_length), lengths.data());
    own.resize(*std::max_element(lengths.begin(), lengths.end()));
    std::string all(own.size() * lengths.size(), '\0');
    coll::allgather(team, bytes_at(own.data(), std::ssize(own)), all.data());
    std::vector<std::string> keys;
    keys.reserve(lengths.size());
    for (const Count length : lengths) keys.push_back(all.substr(keys.size() * own.size(), length));
    return keys;
}

}  // namespace

struct Native::Completion : netmod::Completion {
    Link& link;
    int rank;
    Operation* operation = nullptr;

    static void end(netmod::Completion& base, const char* failure) noexcept {
        const std::unique_ptr<Completion> self(&static_cast<Completion&>(base));
        if (failure)
            device::fail_job(fmt::format("a one-sided operation on rank {} failed: {}", self->rank, failure));
        if (self->operation) self->operation->finish();
        --self->link.pending;
    }
};

netmod::OneSidedSupport Native::support(device::Team& team) {
    const netmod::Netmod* netmod = device::active_netmod();
    if (!netmod || !netmod->one_sided_support) return {};
    return netmod->one_sided_support(device::NetworkAccess(team).worker());
}

Native::Native(device::Team& parent, device::Team& team, std::span<std::byte> memory)
    : team_(&team),
      netmod_(*device::active_netmod()),
      shortest_(static_cast<Count>(device::network_limits(team).shortest_put)),
      links_(team.size()) {
    std::string key;
    if (!memory.empty()) {
        const device::NetworkAccess network(team);
        region_ = netmod_.open_region(network.worker(), memory);
        key = netmod_.pack_key(*region_);
    }
    keys_ = exchange_keys(parent, std::move(key));
    const Guard guard(open_windows().lock);
    open_windows().all.push_back(this);
}

Native::~Native() {
    close();
    const Guard guard(open_windows().lock);
    std::erase(open_windows().all, this);
}

void Native::close() {
    const device::NetworkAccess network(*team_);
    for (Link& link : links_)
        if (link.region) netmod_.close_remote_region(*std::exchange(link.region, nullptr));
    if (region_) netmod_.close_region(*std::exchange(region_, nullptr));
}

void Native::close_all() {
    for (Native* window : open_windows().all) window->close();
}

template <typename Start>
void Native::post(int rank, device::RequestPtr* request, Start start) {
    Link& link = links_[rank];
    device::wait_until(&team_->vci(), [&] { return link.pending < most_pending; });
    const device::NetworkAccess network(*team_);
    netmod::Endpoint& endpoint = network.endpoint(team_->members()[rank]);
    if (!link.region) link.region = netmod_.open_remote_region(endpoint, keys_[rank]);
    std::unique_ptr<Completion> completion(new Completion{{Completion::end}, link, rank});
    // Counted first, so that a thread that finds a flush under way also waits for it.
    ++link.pending;
    if (device::failing_job_on_error([&] { return start(link, endpoint, *completion); }) ==
        netmod::Posted::done) {
        --link.pending;
        return;
    }
    // Completions run only under the lock that this thread holds.
    Completion& pending = *completion.release();
    if (request) request->reset(pending.operation = new Operation(team_->vci()));
}

void Native::put(const ConstBuffer& data, const Place& place, device::RequestPtr* request) {
    post(place.rank, request, [&](Link& link, netmod::Endpoint&, Completion& completion) {
        link.has_unflushed_puts = true;
        return netmod_.put(*link.region, place.start(), std::span(data.data(), data.bytes()), completion);
    });
}

void Native::get(const Buffer& buffer, const Place& place, device::RequestPtr* request) {
    post(place.rank, request, [&](Link& link, netmod::Endpoint&, Completion& completion) {
        return netmod_.get(*link.region, place.start(), std::span(buffer.data(), place.bytes()), completion);
    });
}

bool Native::try_update(const Update& update, const Place& place, std::uintptr_t address) {
    const Datatype* element = sole_type_of(*place.type);
    if (!is_word(element)) return false;
    const std::optional<Atomic::Op> op =
        update.expected ? Atomic::Op::compare_and_swap : atomic_for(update.op->id());
    if (!op)
        throw Error(ErrorClass::op, "{} is not among the window's which_accumulate_ops", update.op->name());

    const Count width = element->size(), changed = update.operand.bytes();
    const Count size = update.fetches() ? place.bytes() : changed;
    std::vector<Count> offsets;
    for_each_run(*place.type, 0, size, [&](Count displacement, Count length) {
        for (Count done = 0; done < length; done += width)
            offsets.push_back(place.offset + displacement + done);
    });
    if (std::any_of(offsets.begin(), offsets.end(),
                    [&](Count offset) { return (address + offset) % width != 0; }))
        return false;

    // Elements without an operand are only read, by adding 0.
    std::vector<std::byte> operands(size), results(size);
    pack(update.operand, 0, std::span(operands).first(changed));
    for (Count at = 0; at < size; at += width) {
        const Atomic atomic{at < changed ? *op : Atomic::Op::add, static_cast<std::size_t>(width),
                            &operands[at], update.expected, &results[at]};
        post(place.rank, nullptr, [&](Link& link, netmod::Endpoint&, Completion& completion) {
            return netmod_.atomic(*link.region, offsets[at / width], atomic, completion);
        });
    }
    wait_for(place.rank);
    if (update.fetches()) unpack(update.result, 0, results);
    return true;
}

void Native::start_flush(int rank) {
    if (!links_[rank].has_unflushed_puts) return;
    post(rank, nullptr, [&](Link& link, netmod::Endpoint& endpoint, Completion& completion) {
        link.has_unflushed_puts = false;
        return netmod_.flush_endpoint(endpoint, completion);
    });
}

void Native::wait_for(int rank) {
    const Link& link = links_[rank];
    device::wait_until(&team_->vci(), [&] { return link.pending == 0; });
}

}  // namespace methane::rma
