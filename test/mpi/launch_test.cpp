#include <unistd.h>

#include <cstdlib>

#include "support.hpp"

namespace methane::test {
namespace {

TEST(Launch, TheWorldIsTheLaunchersJob) {
    EXPECT_EQ(std::to_string(world_rank()), std::getenv("PMI_RANK"));
    EXPECT_EQ(std::to_string(world_size()), std::getenv("PMI_SIZE"));
}

TEST(Launch, AChildDoesNotInheritTheLaunchersSocket) {
    ASSERT_EQ(access((std::string("/proc/self/fd/") + std::getenv("PMI_FD")).c_str(), F_OK), 0);
    EXPECT_EQ(std::system("test ! -S /proc/$$/fd/$PMI_FD"), 0);
}

TEST(Launch, EveryRankReachesItsNeighbours) {
    const int sent = world_rank();
    int received = -1;
    ASSERT_SUCCESS(MPI_Sendrecv(&sent, 1, MPI_INT, right_rank(), 0, &received, 1, MPI_INT, left_rank(), 0,
                                MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    EXPECT_EQ(received, left_rank());
}

}  // namespace
}  // namespace methane::test
