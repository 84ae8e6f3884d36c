// Communicators that have no parent. Only their members take part, and a text tells concurrent calls apart.
#pragma once

#include <string_view>

#include "mpi/comm.hpp"
#include "mpi/group.hpp"

namespace methane {

// A team that `members` get without a word, since its context is a hash of their names and of `purpose`.
// Successive ones with equal arguments share the context, so they serve only until one has been minted.
Ref<device::Team> meeting_team(const device::ProcessMap& members, std::string_view purpose);

// This process is in the group. The result belongs to the group's session.
Ref<Comm> create_from_tagged_group(const Group& group, std::string_view tag);

// `remote` and `remote_leader` matter only at the local leader, where a bad one fails the whole group.
Ref<Comm> create_from_tagged_groups(const Group& local, int leader, const Group* remote, int remote_leader,
                                    std::string_view tag);

}  // namespace methane
