// Groups and communicators as lists of world ranks.
#pragma once

#include <numeric>
#include <vector>

#include "support.hpp"

namespace methane::test {

using Ranks = std::vector<int>;

inline Ranks first_ranks(int count) {
    Ranks ranks(count);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

inline MPI_Group group_of(const Ranks& ranks) {
    MPI_Group world = MPI_GROUP_NULL, group = MPI_GROUP_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    EXPECT_SUCCESS(MPI_Group_incl(world, static_cast<int>(ranks.size()), ranks.data(), &group));
    MPI_Group_free(&world);
    return group;
}

// Frees the group.
inline Ranks take_members(MPI_Group group) {
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    int size = 0;
    EXPECT_SUCCESS(MPI_Group_size(group, &size));
    Ranks members(size);
    EXPECT_SUCCESS(MPI_Group_translate_ranks(group, size, first_ranks(size).data(), world, members.data()));
    MPI_Group_free(&world);
    EXPECT_SUCCESS(MPI_Group_free(&group));
    return members;
}

// Checks what a communicator says of its groups, and who answers on it. Then frees it.
// No members stands for MPI_COMM_NULL, and no remote members for an intra-communicator.
inline void expect_and_free(MPI_Comm comm, const Ranks& members, const Ranks& remote = {}) {
    ASSERT_EQ(comm == MPI_COMM_NULL, members.empty());
    if (members.empty()) return;
    MPI_Group group = MPI_GROUP_NULL;
    ASSERT_SUCCESS(MPI_Comm_group(comm, &group));
    ASSERT_EQ(take_members(group), members);
    if (!remote.empty()) {
        ASSERT_SUCCESS(MPI_Comm_remote_group(comm, &group));
        ASSERT_EQ(take_members(group), remote);
    }
    const Ranks& peers = remote.empty() ? members : remote;
    Ranks answered(peers.size());
    const int own = world_rank();
    ASSERT_SUCCESS(MPI_Allgather(&own, 1, MPI_INT, answered.data(), 1, MPI_INT, comm));
    EXPECT_EQ(answered, peers);
    EXPECT_SUCCESS(MPI_Comm_free(&comm));
    EXPECT_EQ(comm, MPI_COMM_NULL);
}

}  // namespace methane::test
