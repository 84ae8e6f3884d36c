// Tells the active netmod, if it wants to know, of the application's datatypes and ops.
#pragma once

#include "datatype/op.hpp"
#include "device/network_access.hpp"
#include "netmod/collectives.hpp"

namespace methane::device {

template <typename Hook, typename News>
void tell_netmod(Hook netmod::Netmod::*hook, const News& news) {
    const netmod::Netmod* table = active_netmod();
    if (table && table->*hook) (table->*hook)(news);
}

inline std::uintptr_t name_for_netmod(const RefCounted& object) {
    return reinterpret_cast<std::uintptr_t>(&object);
}

inline void announce_commit(const Datatype& type) {
    tell_netmod(&netmod::Netmod::datatype_committed,
                netmod::DatatypeDescription{name_for_netmod(type), type.size(), type.extent(),
                                            type.is_contiguous(2)});
}

inline void announce_free(const Datatype& type) {
    tell_netmod(&netmod::Netmod::datatype_freed, name_for_netmod(type));
}

inline void announce_creation(const Op& op) {
    tell_netmod(&netmod::Netmod::op_created, netmod::OpDescription{name_for_netmod(op), op.is_commutative()});
}

inline void announce_free(const Op& op) { tell_netmod(&netmod::Netmod::op_freed, name_for_netmod(op)); }

}  // namespace methane::device
