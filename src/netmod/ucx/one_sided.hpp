// The table's one-sided entries. Where a transport has no such operation, UCX emulates it.
#pragma once

#include "netmod/netmod.hpp"

namespace methane::netmod::ucx {

Region* open_region(Worker& worker, std::span<std::byte> memory);
void close_region(Region& region);
std::string pack_key(Region& region);
RemoteRegion* open_remote_region(Endpoint& owner, const std::string& key);
void close_remote_region(RemoteRegion& region);

Posted put(RemoteRegion& to, std::uint64_t offset, Bytes data, Completion& completion);
Posted get(RemoteRegion& from, std::uint64_t offset, std::span<std::byte> buffer, Completion& completion);
Posted atomic(RemoteRegion& at, std::uint64_t offset, const Atomic& atomic, Completion& completion);
Posted flush_endpoint(Endpoint& endpoint, Completion& completion);
Posted flush_worker(Worker& worker, Completion& completion);

}  // namespace methane::netmod::ucx
