// The table's one-sided entries, on libfabric's RMA and atomics.
#pragma once

#include "netmod/ofi/worker.hpp"

namespace methane::netmod::ofi {

struct OfiRegion : Region {
    OfiRegion(OfiWorker& worker, std::span<std::byte> memory);
    std::string pack_key() const;

private:
    Owned<fid_mr> handle_;
    std::uint64_t start_;  // as peers address it
};

struct OfiRemoteRegion : RemoteRegion {
    OfiRemoteRegion(OfiEndpoint& owner, const std::string& key);

    Posted put(std::uint64_t offset, Bytes data, Completion& completion) const;
    Posted get(std::uint64_t offset, std::span<std::byte> buffer, Completion& completion) const;
    Posted apply(std::uint64_t offset, const Atomic& atomic, Completion& completion) const;

private:
    Posted start(Operation operation, std::uint64_t offset, Completion& completion) const;

    OfiEndpoint& owner_;
    std::uint64_t start_, key_;
};

// Whether the worker's provider has every operation that an Atomic can name.
bool has_all_atomics(const OfiWorker& worker);

}  // namespace methane::netmod::ofi
